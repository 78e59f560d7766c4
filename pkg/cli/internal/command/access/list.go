package access

import (
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/listing"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func newList(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [NAME]",
		Aliases: []string{"get"},
		Short:   "List the credentials of all tenants, or of one",
		Example: `  berth access list demo
  berth access list -A -o wide`,
		Args: usage.OptionalTenant,
	}
	flags := addFlags(cmd)
	cmd.ValidArgsFunction = flags.CompleteTenant
	listing.Attach(cmd, streams, flags, listing.Kind{
		GroupVersionKind: kube.AccessKind, Plural: "accesses", Name: usage.TenantName, Row: row,
		Header: listing.Row{
			Always: []string{"NAME", "TENANT", "USER", "GROUPS", "ROLE", "STATE", "EXPIRES", "AGE"},
			Wide:   []string{"MESSAGE"},
		},
		Tenant: func(access *unstructured.Unstructured) string {
			name, _, _ := unstructured.NestedString(access.Object, "spec", "clusterName")
			return name
		},
	})
	return cmd
}

func row(change kube.Change, age string) (listing.Row, error) {
	access, err := kube.Decode[v1alpha1.TenantAccess](change.Object)
	if err != nil {
		return listing.Row{}, err
	}
	spec, ready, state, end := access.Spec, tenantstate.Condition(access, v1alpha1.ConditionReady), "Pending", ""
	switch {
	case change.Gone:
		state = "Gone"
	case access.DeletionTimestamp != nil:
		state = "Revoking"
	case expired(access):
		state = "Expired"
	case ready.Status == metav1.ConditionTrue:
		state = "Active"
	case tenantstate.Condition(access, v1alpha1.ConditionStalled).Status == metav1.ConditionTrue:
		state = "Stalled"
	}
	if access.Status.ExpiresAt != nil {
		end = terminal.Time(access.Status.ExpiresAt.Time)
	}
	return listing.Row{
		Always: []string{access.Name, spec.ClusterName, string(spec.User), strings.Join(groups(spec), ","), spec.ClusterRole, state, end, age},
		Wide:   []string{ready.Message},
	}, nil
}
