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
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// NewResume returns the resume command.
func NewResume(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, command{doing: "Resuming", goal: "resume", done: "is resumed", judge: judgeResume}, &cobra.Command{
		Use:        "resume NAME",
		Short:      "Let Berth act on a paused tenant again",
		Long:       "Let Berth act on a paused tenant again, by removing the annotation " + v1alpha1.PausedAnnotation + ".",
		Example:    "  berth resume demo",
		SuggestFor: []string{"unpause"},
	})
}

func judgeResume(cluster *kube.Cluster, t *v1alpha1.TenantCluster) (change.Step, error) {
	switch {
	case tenantstate.PausedBy(t, v1alpha1.PausedAnnotation):
		return change.Step{}, fmt.Errorf("tenant %q is still paused: something else put back the annotation %s", t.Name, v1alpha1.PausedAnnotation)
	case tenantstate.PausedBy(t, v1alpha1.ClusterAPIPausedAnnotation):
		return change.Step{}, fmt.Errorf("tenant %q is still paused by the annotation %s, which is Cluster API's\n"+
			"Unless Cluster API is moving the tenant, remove it with: %s", t.Name, v1alpha1.ClusterAPIPausedAnnotation, cluster.Unpause(t))
	case tenantstate.PausedByOwner(t):
		return change.Step{},
			fmt.Errorf("tenant %q is paused with its owner. %s\nChange that with: %s", t.Name, tenant.Why(t, v1alpha1.ConditionPaused), cluster.Unpause(t))
	}
	done := meta.IsStatusConditionFalse(t.Status.Conditions, v1alpha1.ConditionPaused)
	return change.Step{Done: done, Unseen: !done}, nil
}
