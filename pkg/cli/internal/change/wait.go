package change

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const (
	defaultPatience = 15 * time.Second
	unseenMessage   = "Berth's operator has not acted on this yet, and may not be running. Check it with: "
)

// Step is how far a change has come.
type Step struct {
	// Done ends the wait.
	Done bool
	// Unseen says that nothing shows yet that the operator knows of the change.
	Unseen bool
	// Message is shown when it differs from the one before, and ends a wait that times out.
	Message string
}

// Wait is a wait for the operator to carry out a change to a tenant.
type Wait struct {
	Cluster *kube.Cluster
	// Tenant is the tenant as the change left it. Another of the same name does not count.
	Tenant *v1alpha1.TenantCluster
	// Goal completes "waiting for the tenant to …".
	Goal string
	// Judge is called with each state of the tenant, and with nil when it is gone; then it must
	// return Done or an error. An error ends the wait.
	Judge func(*v1alpha1.TenantCluster) (Step, error)
	// Progress receives a line for each step.
	Progress io.Writer
	// Timeout is the longest wait. Zero means no limit.
	Timeout time.Duration
	// Patience is how long a change may stay unseen before the user is told. Zero means 15 seconds.
	Patience time.Duration
}

// Run waits, and returns the state that Judge called done.
func (w Wait) Run(ctx context.Context) (*v1alpha1.TenantCluster, error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	updates := w.Cluster.Follow(following, kube.Query{Kind: kube.TenantKind, Namespace: w.Tenant.Namespace, Name: w.Tenant.Name})
	patience := time.After(cmp.Or(w.Patience, defaultPatience))
	var deadline <-chan time.Time
	if w.Timeout > 0 {
		deadline = time.After(w.Timeout)
	}

	state, impatient := progress{Wait: w}, false
	for {
		select {
		case update, ok := <-updates:
			if !ok {
				return nil, fmt.Errorf("interrupted while waiting for tenant %q to %s; the change stands. Follow it with: %s",
					w.Tenant.Name, w.Goal, w.Cluster.BerthOn(w.Tenant, "get", "-w"))
			}
			if err := state.take(update); err != nil {
				return nil, err
			}
			if state.step.Done {
				return state.tenant, nil
			}
		case <-patience:
			impatient = true
		case <-deadline:
			return nil, state.timedOut()
		}
		if impatient && state.step.Unseen && state.lost == nil {
			impatient = false
			state.show(unseenMessage + w.Cluster.Berth("check"))
		}
	}
}

// progress is what a wait has learned so far.
type progress struct {
	Wait

	tenant *v1alpha1.TenantCluster
	step   Step
	// lost is why the tenant cannot be watched at present.
	lost  error
	shown string
}

func (p *progress) take(update kube.Update) error {
	if update.Final {
		return fmt.Errorf("the change is made, but cannot be waited for: %w", p.Cluster.Explain(update.Err))
	}
	if update.Err != nil {
		if p.lost == nil {
			p.show("Lost contact with the cluster; trying again.")
		}
		p.lost = update.Err
		return nil
	}
	p.lost = nil

	var err error
	for _, change := range update.Changes {
		if change.Object.GetUID() != p.Tenant.UID {
			continue
		}
		if change.Gone {
			p.tenant = nil
		} else if p.tenant, err = kube.Decode[v1alpha1.TenantCluster](change.Object); err != nil {
			return err
		}
	}
	if p.step, err = p.Judge(p.tenant); err != nil {
		return err
	}
	p.show(p.step.Message)
	return nil
}

func (p *progress) show(message string) {
	if message = terminal.Line(message); message != "" && message != p.shown {
		p.shown = message
		fmt.Fprintln(p.Progress, "  "+message)
	}
}

func (p *progress) timedOut() error {
	problem := fmt.Sprintf("timed out after %s waiting for tenant %q to %s", p.Timeout, p.Tenant.Name, p.Goal)
	if p.step.Message != "" {
		problem += ": " + terminal.Line(p.step.Message)
	}
	next := "The change stands. See more with: " + p.Cluster.BerthOn(p.Tenant, "describe")
	switch {
	case p.lost != nil:
		next = "Contact was lost: " + p.Cluster.Explain(p.lost).Error()
	case p.step.Unseen:
		next = unseenMessage + p.Cluster.Berth("check")
	}
	return fmt.Errorf("%s\n%s", problem, next)
}
