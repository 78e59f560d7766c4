package nodes

import (
	"context"

	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
)

// EnsureCreated takes up what the last round of requests achieved, and starts the next.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Nodes.Known {
		return nil
	}
	tasks, err := r.tasks(ctx, cc)
	if err != nil {
		return err
	}
	results := r.config.Rounds.Advance(cc, tasks)
	for _, task := range tasks {
		switch result, known := results[task.Key]; {
		case !known:
		case result.Err != nil:
			cc.Report(result.Err)
		case task.Then != nil:
			if err := task.Then(ctx, result.Invitation); err != nil {
				return err
			}
		}
	}
	return nil
}
