package progress

import (
	"context"

	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
)

// EnsureCreated moves each claim by at most one step.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	for _, member := range cc.Members(nil) {
		if err := cc.SetClaim(ctx, member.Host, next(cc, member)); err != nil {
			return err
		}
	}
	return nil
}
