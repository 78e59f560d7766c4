package access

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/credential"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func newGrant(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant NAME --user USER",
		Short: "Make a credential for a tenant, and print its kubeconfig",
		Long: "Make a credential for the tenant NAME, and print its kubeconfig. The same command again prints the same\n" +
			"credential while that lasts, and a new one after it has expired. If this command fails or is\n" +
			"interrupted, it deletes the TenantAccess that it made.",
		Example: `  berth access grant demo --user ann --role view > ann.kubeconfig
  berth access grant demo --user deploy --group ci --ttl 3d > deploy.kubeconfig`,
		Args: usage.OneTenant,
	}
	c, connection, flags := change.New(cmd, streams), addFlags(cmd), addSpecFlags(cmd)
	cmd.ValidArgsFunction = connection.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("user") {
			return usage.Errorf(cmd, "grant needs --user, the holder's name in the tenant")
		}
		access, err := flags.access(usage.TenantName(args[0]), cmd.Flags().Changed)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if access.Namespace, err = connection.ExplicitNamespace(); err != nil {
			return err
		} else if c.Export {
			return c.Print(access)
		}
		cluster, err := connection.Connect()
		if err != nil {
			return err
		}
		return grant(cmd.Context(), c, cluster, access)
	}
	return cmd
}

func grant(ctx context.Context, c *change.Command, cluster *kube.Cluster, access *v1alpha1.TenantAccess) error {
	t, err := cluster.Tenant(ctx, access.Spec.ClusterName)
	switch {
	case err != nil:
		return err
	case t.DeletionTimestamp != nil:
		return fmt.Errorf("tenant %q is being deleted, so it takes no new credential", t.Name)
	case tenantstate.Hibernated(t) && c.Wait:
		return fmt.Errorf("tenant %q is hibernated, so it cannot take up a credential; first wake it with: %s", t.Name, cluster.BerthOn(t, "wake"))
	case tenantstate.Pooled(t):
		// Such a tenant never comes back, so its accesses can go with it.
		access.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: kube.TenantKind.Kind, Name: t.Name, UID: t.UID}}
	}
	revoke := cluster.Berth("access", "revoke", access.Name, "-n", t.Namespace)
	state, err := credential.Request{
		Command: c, Cluster: cluster, Kind: kube.AccessKind, Object: access, Noun: "access",
		Reuse: func(earlier *unstructured.Unstructured) (bool, error) { return reusable(earlier, access.Spec, revoke) },
	}.Print(ctx)
	switch {
	case err != nil:
		return err
	case state == nil:
		c.Sayf("Access %q is made. For its kubeconfig, run this command again without --wait=false.", access.Name)
	default:
		end := ""
		if state.Status.ExpiresAt != nil {
			end = " until " + terminal.Time(state.Status.ExpiresAt.Time)
		}
		c.Sayf("Access %q lets user %q into tenant %q%s.", access.Name, access.Spec.User, t.Name, end)
	}
	if access.Spec.ClusterRole == "" {
		c.Sayf("Without --role, it has only the rights that RBAC in the tenant gives to the user and the groups.")
	}
	c.Sayf("Revoke it with: %s", revoke)
	return nil
}

func reusable(raw *unstructured.Unstructured, wanted v1alpha1.TenantAccessSpec, revoke string) (bool, error) {
	earlier, err := kube.Decode[v1alpha1.TenantAccess](raw)
	if err != nil || expired(earlier) {
		return false, err
	}
	var differences []string
	wanted.TTL = cmp.Or(wanted.TTL, earlier.Spec.TTL)
	has, wants := terms(earlier.Spec), terms(wanted)
	for i := range has {
		if has[i] != wants[i] {
			differences = append(differences, has[i])
		}
	}
	if len(differences) > 0 {
		return false, fmt.Errorf("access %q already exists, with %s; give this one another --name, or first end that one with: %s",
			earlier.Name, strings.Join(differences, " and "), revoke)
	}
	return true, nil
}

// terms puts each field of a spec into words, which are the same for the same credential.
func terms(spec v1alpha1.TenantAccessSpec) []string {
	role, ttl := "no role", "the default ttl"
	if spec.ClusterRole != "" {
		role = fmt.Sprintf("role %q", spec.ClusterRole)
	}
	if spec.TTL != nil {
		ttl = "a ttl of " + spec.TTL.Duration.String()
	}
	members := "no groups"
	if len(spec.Groups) > 0 {
		members = fmt.Sprintf("groups %q", slices.Compact(slices.Sorted(slices.Values(spec.Groups))))
	}
	return []string{fmt.Sprintf("tenant %q", spec.ClusterName), fmt.Sprintf("user %q", spec.User), members, role, ttl}
}
