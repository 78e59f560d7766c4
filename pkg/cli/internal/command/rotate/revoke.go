package rotate

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// NewRevoke returns the revoke command.
func NewRevoke(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Invalidate every kubeconfig that a tenant has issued so far",
		Long: "Invalidate every kubeconfig that a tenant has issued so far, the admin's and users', and issue a new one for the admin.\n" +
			"They are refused within seconds. The command returns once their open connections have ended too.\n" +
			"Nodes, pods and service account tokens are not affected.",
		Example: `  berth revoke demo
  berth kubeconfig demo > demo.kubeconfig`,
	}
	c := &command{Command: change.New(cmd, streams)}
	kube.AddFlags(cmd).RunOnTenant(c.revoke)
	return cmd
}

func (c *command) revoke(ctx context.Context, cluster *kube.Cluster, name string) error {
	g, t, err := c.ask(ctx, cluster, name, []tenant.Key{tenant.Kubeconfigs})
	if t == nil {
		return err
	}
	c.Sayf("Revoking the kubeconfigs of tenant %q in namespace %q.", t.Name, t.Namespace)
	if !c.Wait {
		c.Sayf("See how far it has come with: %s", g.cluster.BerthOn(t, "describe"))
		return leftValid(g.cluster, t)
	}
	t, err = c.Await(ctx, g.cluster, t, "revoke its kubeconfigs", g.judgeRevocation)
	if err != nil {
		return err
	}
	if err := leftValid(g.cluster, t); err != nil {
		return err
	}
	c.Sayf("Every earlier kubeconfig is revoked. Fetch the admin's new one with: %s\n"+
		"What their holders made in the tenant stays: role bindings, tokens, nodes and pods. End tokens and nodes' certificates with: %s",
		g.cluster.BerthOn(t, "kubeconfig"), g.cluster.BerthOn(t, "rotate", "--all"))
	return nil
}

// leftValid fails the command if some kubeconfigs are beyond a revocation, so that no script takes them for revoked.
func leftValid(cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	const cause = "kubeconfigs that the cluster CA of tenant %q signed under Berth 0.2.0 are not revoked; later ones are\n"
	switch t.Status.Certificates.Rotation.ClusterCAKubeconfigs {
	case "":
		return nil
	case v1alpha1.ClusterCAEnding:
		return fmt.Errorf(cause+"They end with the rotation of the CA that is under way. See more with: %s", t.Name, cluster.BerthOn(t, "describe"))
	default:
		return fmt.Errorf(cause+"End them with: %s", t.Name, cluster.BerthOn(t, "rotate"))
	}
}

func (g goal) judgeRevocation(t *v1alpha1.TenantCluster) (change.Step, error) {
	if t == nil || t.DeletionTimestamp != nil {
		return change.Step{}, fmt.Errorf("tenant %q was deleted before its kubeconfigs were revoked", g.name)
	}
	wanted, state := g.targets[0].number, tenant.RotationOf(t, tenant.Kubeconfigs)
	switch stall := tenant.Stall(t); {
	case state.Completed >= wanted:
		return change.Step{Done: true}, nil
	case state.Last() < wanted:
		return change.Step{}, fmt.Errorf("the kubeconfigs of tenant %q are not revoked: something else set spec.certificates.rotation.kubeconfigs to %d",
			g.name, state.Asked)
	case tenantstate.Paused(t):
		return change.WhilePaused(g.cluster, t), nil
	case !tenant.Current(t):
		return change.Step{Unseen: true}, nil
	case stall == v1alpha1.ReasonKeysMissing || stall == v1alpha1.ReasonValidationFailed && tenantstate.Accepted(t) == nil:
		return change.Step{}, fmt.Errorf("the kubeconfigs of tenant %q are not revoked: %s\nThe change stands, and goes on once that is fixed. See more with: %s",
			g.name, tenant.Why(t, v1alpha1.ConditionStalled), g.cluster.BerthOn(t, "describe"))
	}
	return change.Step{Message: tenantstate.Condition(t, v1alpha1.ConditionRotating).Message}, nil
}
