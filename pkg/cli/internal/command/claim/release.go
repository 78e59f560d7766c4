package claim

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/credential"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// NewRelease returns the release command.
func NewRelease(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "release CLAIM",
		Short:      "Delete a claim, which erases its tenant",
		Long:       "Delete a claim, which erases its tenant for good. It asks nothing, and waits only with --wait.",
		Example:    "  berth release job-42",
		SuggestFor: []string{"unclaim"},
	}
	c, flags := change.New(cmd, streams), kube.AddFlags(cmd)
	c.Wait, cmd.Flag("wait").DefValue = false, "false"
	cmd.ValidArgsFunction = flags.Complete(kube.ClaimKind)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := usage.OneName(cmd, args, kube.ClaimKind.Kind, "claim")
		if err != nil {
			return err
		}
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		return release(cmd.Context(), c, cluster, name)
	}
	return cmd
}

func release(ctx context.Context, c *change.Command, cluster *kube.Cluster, name string) error {
	claim := &v1alpha1.TenantClaim{}
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, claim); apierrors.IsNotFound(err) && !kube.NotServed(err) {
		return notFound(ctx, cluster, name)
	} else if err != nil {
		return cluster.Explain(err)
	}
	if claim.SetGroupVersionKind(kube.ClaimKind); c.Export {
		return c.Print(claim)
	}
	if err := credential.Delete(ctx, cluster, claim); err != nil {
		return cluster.Explain(err)
	}
	if claim.Status.TenantName == "" {
		c.Sayf("Released claim %q, which had no tenant yet.", name)
	} else {
		c.Sayf("Released claim %q. Its tenant %q is being erased.", name, claim.Status.TenantName)
	}
	if !c.Wait {
		return nil
	}
	return credential.AwaitGone(ctx, c, cluster, kube.ClaimKind, claim)
}

func notFound(ctx context.Context, cluster *kube.Cluster, name string) error {
	if t, err := cluster.Tenant(ctx, name); err == nil && tenant.Claim(t) != "" {
		return fmt.Errorf("%q is a tenant, not a claim; release it with: %s", name, cluster.Berth("release", tenant.Claim(t), "-n", t.Namespace))
	}
	return fmt.Errorf("claim %q not found in namespace %q, so its ttl may have ended; list the claims with: %s",
		name, cluster.Namespace, cluster.Kubectl("get", "tenantclaims", "-n", cluster.Namespace))
}
