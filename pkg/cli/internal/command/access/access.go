// Package access is the access command, and those under it.
package access

import (
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "access",
		Short: "Give people credentials for a tenant, and take them back",
		Long:  "Give people credentials for a tenant. Each is a TenantAccess, has an end, and can be revoked without touching any other.",
	}
	return usage.Group(cmd, "grant, list and revoke", newGrant(streams), newList(streams), newRevoke(streams))
}

// addFlags leaves out kubectl's --user, since here that flag names a user of the tenant.
func addFlags(cmd *cobra.Command) *kube.Flags { return kube.AddFlags(cmd, "user") }

// expired also goes by the clock, since a credential ends whether or not the operator runs.
func expired(access *v1alpha1.TenantAccess) bool {
	end := access.Status.ExpiresAt
	return tenantstate.Condition(access, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonExpired || end != nil && end.Time.Before(time.Now())
}

func groups(spec v1alpha1.TenantAccessSpec) (names []string) {
	for _, group := range spec.Groups {
		names = append(names, string(group))
	}
	return names
}
