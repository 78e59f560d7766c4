// Package pause is the pause and resume commands.
package pause

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// New returns the pause command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, command{
		paused: true, doing: "Pausing", goal: "pause", judge: judgePause,
		done: "is paused: any pods keep running, but Berth does not repair, change, wake or delete it",
	}, &cobra.Command{
		Use:   "pause NAME",
		Short: "Stop Berth from acting on a tenant",
		Long: "Stop Berth from acting on a tenant, by setting the annotation " + v1alpha1.PausedAnnotation + ".\n" +
			"The tenant keeps running. Changes to it, and its deletion, wait until it is resumed.\n" +
			"A sleeping tenant does not wake until then.",
		Example: "  berth pause demo",
	})
}

func judgePause(_ *kube.Cluster, t *v1alpha1.TenantCluster) (change.Step, error) {
	if !tenantstate.Paused(t) {
		return change.Step{}, fmt.Errorf("tenant %q is not paused: something else removed the annotation %s", t.Name, v1alpha1.PausedAnnotation)
	}
	done := meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionPaused)
	return change.Step{Done: done, Unseen: !done}, nil
}
