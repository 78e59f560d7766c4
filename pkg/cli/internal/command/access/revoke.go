package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/credential"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type revoker struct {
	*change.Command

	// name is that of an access or, with a user, of a tenant.
	name, user string
}

func newRevoke(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke (ACCESS | NAME --user USER)",
		Short: "End a credential, and wait until the tenant refuses it",
		Long: "Delete a TenantAccess, or all that one user has for the tenant NAME, and wait until the tenant's API\n" +
			"server refuses them. Other credentials go on working. For the admin kubeconfig, see berth revoke.",
		Example: `  berth access revoke demo-ann
  berth access revoke demo --user ann`,
	}
	r, flags := &revoker{Command: change.New(cmd, streams)}, addFlags(cmd)
	cmd.ValidArgsFunction = flags.Complete(kube.AccessKind)
	cmd.Flags().StringVar(&r.user, "user", "", "End every access of this user to the tenant NAME")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := r.read(cmd, args); err != nil {
			return err
		}
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		accesses, err := r.find(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		return r.revoke(cmd.Context(), cluster, accesses)
	}
	return cmd
}

func (r *revoker) read(cmd *cobra.Command, args []string) (err error) {
	if !cmd.Flags().Changed("user") {
		r.name, err = usage.OneName(cmd, args, kube.AccessKind.Kind, "TenantAccess")
		return err
	}
	if r.user = strings.TrimSpace(r.user); r.user == "" {
		return usage.Errorf(cmd, "--user cannot be empty")
	} else if err := usage.OneTenant(cmd, args); err != nil {
		return err
	}
	r.name = usage.TenantName(args[0])
	return nil
}

func (r *revoker) find(ctx context.Context, cluster *kube.Cluster) ([]v1alpha1.TenantAccess, error) {
	var list v1alpha1.TenantAccessList
	if err := cluster.List(ctx, &list, client.InNamespace(cluster.Namespace)); err != nil {
		return nil, cluster.Explain(err)
	}
	isTenant := slices.ContainsFunc(list.Items, func(a v1alpha1.TenantAccess) bool { return a.Spec.ClusterName == r.name })
	found := slices.DeleteFunc(list.Items, func(a v1alpha1.TenantAccess) bool {
		if r.user == "" {
			return a.Name != r.name
		}
		return a.Spec.ClusterName != r.name || string(a.Spec.User) != r.user
	})
	see := "list the accesses with: " + cluster.Berth("access", "list", "-n", cluster.Namespace)
	switch {
	case len(found) > 0:
		return found, nil
	case r.user != "":
		return nil, fmt.Errorf("user %q has no access to tenant %q in namespace %q, so nothing was revoked; %s", r.user, r.name, cluster.Namespace, see)
	case isTenant:
		return nil, fmt.Errorf("%q is a tenant, not an access, so nothing was revoked; add --user, or %s", r.name, see)
	}
	return nil, fmt.Errorf("access %q not found in namespace %q; %s", r.name, cluster.Namespace, see)
}

// revoke deletes all that it can before it waits for any.
func (r *revoker) revoke(ctx context.Context, cluster *kube.Cluster, accesses []v1alpha1.TenantAccess) error {
	var failures []error
	for i := range accesses {
		access := &accesses[i]
		if access.SetGroupVersionKind(kube.AccessKind); r.Export {
			failures = append(failures, r.Print(access))
			fmt.Fprintln(r.Out, "---")
		} else if err := credential.Delete(ctx, cluster, access); err != nil {
			failures = append(failures, fmt.Errorf("%w\nAccess %q was not revoked", cluster.Explain(err), access.Name))
		} else {
			r.Sayf("Revoking access %q of user %q to tenant %q.", access.Name, access.Spec.User, access.Spec.ClusterName)
		}
	}
	if err := errors.Join(failures...); err != nil || r.Export || !r.Wait {
		return err
	}
	for i := range accesses {
		if err := credential.AwaitGone(ctx, r.Command, cluster, kube.AccessKind, &accesses[i]); err != nil {
			return fmt.Errorf("%w\nUntil it is gone, its credential may still work", err)
		}
		r.Sayf("Access %q is revoked.", accesses[i].Name)
	}
	return nil
}
