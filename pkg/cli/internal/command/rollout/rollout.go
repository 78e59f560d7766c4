// Package rollout is the rollout command, and those under it.
package rollout

import (
	"context"
	"fmt"
	"io"
	"time"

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
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usage.Errorf(cmd, "unknown command %q; there are plan, start, status, pause and resume, and kubectl delete fleetrollout ends one", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPlan(streams), newStart(streams), newStatus(streams), newPause(streams), newResume(streams))
	return cmd
}

// addFlags leaves out --namespace, which would seem to limit a rollout.
func addFlags(cmd *cobra.Command) *kube.Flags { return kube.AddFlags(cmd, "namespace") }

// nameIn returns the rollout's name in a command's arguments, or "" if it is optional and absent.
func nameIn(cmd *cobra.Command, args []string, optional bool) (string, error) {
	if len(args) == 0 && optional {
		return "", nil
	} else if len(args) != 1 {
		return "", usage.Errorf(cmd, "%s takes the name of one rollout, but got %d", cmd.Name(), len(args))
	}
	name, err := usage.ObjectName("", args[0], kube.RolloutKind.Kind)
	if err != nil || name == "" {
		return "", usage.Errorf(cmd,
			"%q cannot name a rollout: use up to 253 letters, digits, '-' and '.', with a letter or digit at each end and beside each dot", args[0])
	}
	return name, nil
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
	ctx context.Context, cluster *kube.Cluster, rollout *v1alpha1.FleetRollout, progress io.Writer, timeout time.Duration, done func(*v1alpha1.FleetRollout) bool,
) (*v1alpha1.FleetRollout, error) {
	return change.WaitFor(ctx, cluster, kube.RolloutKind, rollout, progress, timeout, func(now *v1alpha1.FleetRollout) (change.Step, error) {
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
