// Package rollout is the rollout command, and those under it.
package rollout

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rollout",
		Aliases: []string{"rollouts"},
		Short:   "Upgrade many tenants, in waves",
		Long:    "Upgrade many tenants, of all namespaces, in waves. To end a rollout: kubectl delete fleetrollout NAME",
	}
	return usage.Group(cmd, "plan, start, status, pause and resume, and kubectl delete fleetrollout ends one",
		newPlan(streams), newStart(streams), newStatus(streams), newPause(streams), newResume(streams))
}

// addFlags leaves out --namespace, which would seem to limit a rollout.
func addFlags(cmd *cobra.Command) *kube.Flags { return kube.AddFlags(cmd, "namespace") }

// nameIn returns the rollout's name in a command's arguments, or "" if there is none.
func nameIn(cmd *cobra.Command, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	return usage.OneName(cmd, args, kube.RolloutKind.Kind, "rollout")
}

func find(ctx context.Context, cluster *kube.Cluster, name string) (*v1alpha1.FleetRollout, error) {
	rollout := &v1alpha1.FleetRollout{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: name}, rollout); apierrors.IsNotFound(err) && !kube.NotServed(err) {
		return nil, fmt.Errorf("rollout %q not found; list them with: %s", name, cluster.Berth("rollout", "status"))
	} else if err != nil {
		return nil, cluster.Explain(err)
	}
	rollout.SetGroupVersionKind(kube.RolloutKind)
	return rollout, nil
}

func message(rollout *v1alpha1.FleetRollout) string {
	return tenantstate.Condition(rollout, v1alpha1.ConditionReady).Message
}

// await follows a rollout until the operator has seen its spec, and done accepts it. Otherwise a halt is an error, and so is
// a wait for skipped tenants, which may last for weeks.
func await(
	ctx context.Context, cluster *kube.Cluster, rollout *v1alpha1.FleetRollout, c *change.Command, done func(*v1alpha1.FleetRollout) bool,
) (*v1alpha1.FleetRollout, error) {
	return change.WaitFor(ctx, c, cluster, kube.RolloutKind, rollout, func(now *v1alpha1.FleetRollout) (change.Step, error) {
		switch {
		case now == nil || now.DeletionTimestamp != nil:
			return change.Step{}, fmt.Errorf("rollout %q is being deleted", rollout.Name)
		case meta.IsStatusConditionTrue(now.Status.Conditions, v1alpha1.ConditionPaused):
			return change.Step{Done: done(now) && now.Spec.Paused, Message: "An annotation pauses the rollout."}, nil
		case now.Status.ObservedGeneration < rollout.Generation:
			return change.Step{Unseen: true}, nil
		case done(now):
			return change.Step{Done: true}, nil
		case now.Status.Phase == v1alpha1.RolloutHalted:
			return change.Step{}, fmt.Errorf("rollout %q has halted: %s", rollout.Name, terminal.Line(message(now)))
		case now.Status.Phase == v1alpha1.RolloutWaiting:
			return change.Step{}, fmt.Errorf("rollout %q is not complete. %s\nIt stays open, and takes up each skipped tenant when it can. See why they wait with: %s",
				rollout.Name, terminal.Line(message(now)), cluster.Berth("rollout", "status", rollout.Name))
		}
		return change.Step{Message: message(now)}, nil
	})
}

func complete(rollout *v1alpha1.FleetRollout) bool {
	return rollout.Status.Phase == v1alpha1.RolloutComplete
}
