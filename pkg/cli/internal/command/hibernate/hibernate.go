// Package hibernate is the hibernate and wake commands.
package hibernate

import (
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// servesDespite lists the reasons for which a tenant can be Stalled, and Ready all the same.
var servesDespite = []string{
	v1alpha1.ReasonValidationFailed, v1alpha1.ReasonManifestFailed, v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonInvalidCA, v1alpha1.ReasonInvalidKey,
	v1alpha1.ReasonOverdue,
}

// New returns the hibernate command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, command{
		hibernated: true, doing: "Hibernating", goal: "hibernate", verb: "Hibernate", participle: "hibernated",
		done: "is hibernated: it has no pods, and keeps its data, keys and address",
		reached: func(t *v1alpha1.TenantCluster) bool {
			return t.Status.Phase == v1alpha1.TenantHibernated && tenant.Ready(t).Reason == v1alpha1.ReasonHibernated
		},
		blocked: func(t *v1alpha1.TenantCluster) bool {
			return t.Status.Phase != v1alpha1.TenantHibernated && t.Status.Phase != v1alpha1.TenantRestoring
		},
	}, &cobra.Command{
		Use:   "hibernate (NAME | -l SELECTOR | --all)",
		Short: "Stop a tenant's control plane, and keep its data",
		Long: "Stop a tenant's control plane, by setting spec.hibernated. Its data, keys and address stay.\n" +
			"Its nodes keep their pods running, but have no API server until it is woken.",
		Example:    "  berth hibernate demo\n  berth hibernate -l env=dev -A --yes",
		SuggestFor: []string{"sleep", "stop", "suspend"},
	})
}

// NewWake returns the wake command.
func NewWake(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, command{
		doing: "Waking", goal: "wake", done: "is awake and Ready", verb: "Wake", participle: "woken",
		reached: func(t *v1alpha1.TenantCluster) bool { return tenant.Ready(t).Status == metav1.ConditionTrue },
		blocked: func(t *v1alpha1.TenantCluster) bool {
			return tenant.Ready(t).Reason == v1alpha1.ReasonHibernated || !slices.Contains(servesDespite, tenant.Stall(t))
		},
	}, &cobra.Command{
		Use:        "wake (NAME | -l SELECTOR | --all)",
		Short:      "Start a hibernated or sleeping tenant, and wait until it is Ready",
		Example:    "  berth wake demo\n  berth wake -l env=dev -A --yes",
		SuggestFor: []string{"start", "unhibernate"},
	})
}
