// Package rotate is the commands rotate and revoke.
package rotate

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	*change.Command

	chosen map[tenant.Key]*bool
	all    bool
	keys   []tenant.Key
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rotate NAME",
		Short: "Replace a tenant's CA or other keys",
		Long: "Replace a tenant's keys in stages, while it serves. Without a flag, the CA is replaced.\n" +
			"A rotation that is already asked for or under way is followed, and no other is started.\n" +
			"The command returns when all is complete or waits for nodes or tokens, and says what is left.",
		Example: `  berth rotate demo
  berth rotate demo --service-account --encryption
  berth rotate demo --all`,
	}
	c := &command{Command: change.New(cmd, streams), chosen: map[tenant.Key]*bool{
		tenant.CA:             cmd.Flags().Bool("ca", false, "Rotate the cluster CA; each node that was joined by hand must then run rotate-node"),
		tenant.ServiceAccount: cmd.Flags().Bool("service-account", false, "Rotate the key that signs service account tokens"),
		tenant.Encryption:     cmd.Flags().Bool("encryption", false, "Rotate the key that encrypts Secrets in the store"),
		tenant.FrontProxy:     cmd.Flags().Bool("front-proxy", false, "Rotate the CA by which aggregated API servers know the API server"),
		tenant.Tunnel:         cmd.Flags().Bool("tunnel", false, "Rotate the CA of the tunnel"),
		tenant.StoreUser:      cmd.Flags().Bool("store-user", false, "Replace the API server's user in its store"),
	}}
	cmd.Flags().BoolVar(&c.all, "all", false, "Rotate all of these, so that no key in an earlier backup or Secret still works")
	kube.AddFlags(cmd).RunOnTenant(c.run)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		c.keys = slices.DeleteFunc(slices.Clone(tenant.Keys), func(key tenant.Key) bool { return c.chosen[key] == nil || !c.all && !*c.chosen[key] })
		if len(c.keys) == 0 && cmd.Flags().Changed("ca") {
			return usage.Errorf(cmd, "no key is chosen; give --ca, the flag of another key, or --all")
		} else if len(c.keys) == 0 {
			c.keys = []tenant.Key{tenant.CA}
		}
		return nil
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	g, t, err := c.ask(ctx, cluster, name, c.keys)
	if t == nil {
		return err
	}
	return c.follow(ctx, g, t)
}

// ask raises the numbers. The tenant is nil if there is nothing to follow.
func (c *command) ask(ctx context.Context, cluster *kube.Cluster, name string, keys []tenant.Key) (_ goal, t *v1alpha1.TenantCluster, err error) {
	var raw *unstructured.Unstructured
	g := goal{cluster: cluster, name: name}
	// The lock keeps a number from being raised on the strength of a status that has moved on.
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if t, raw, err = cluster.RawTenant(ctx, name); err != nil {
			return err
		}
		if err := cluster.Editable(raw, "spec.certificates.rotation"); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(raw.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if g.targets, err = raise(t, raw, keys); err != nil || c.Export || !slices.ContainsFunc(g.targets, func(t target) bool { return t.raised }) {
			return err
		}
		return cluster.Explain(cluster.Patch(ctx, raw, patch))
	})
	switch {
	case apierrors.IsConflict(err):
		return g, nil, fmt.Errorf("tenant %q keeps changing, so no rotation was asked for; run the command again", name)
	case err != nil:
		return g, nil, err
	case c.Export:
		return g, nil, c.Print(raw)
	}
	t, err = kube.Decode[v1alpha1.TenantCluster](raw)
	return g, t, err
}

// raise sets in raw the next number of each key that has no open rotation, and returns what to wait for.
func raise(t *v1alpha1.TenantCluster, raw *unstructured.Unstructured, keys []tenant.Key) ([]target, error) {
	if t.DeletionTimestamp != nil {
		return nil, fmt.Errorf("tenant %q cannot rotate its keys: it is being deleted", t.Name)
	}
	var targets []target
	for _, key := range keys {
		rotation := tenant.RotationOf(t, key)
		next := target{key: key, number: rotation.Last(), raised: !rotation.Open()}
		if key == tenant.Kubeconfigs {
			// A revocation that is under way has issued a kubeconfig, which this one must end too.
			next.raised = true
		}
		if next.raised {
			next.number++
			if err := unstructured.SetNestedField(raw.Object, int64(next.number), "spec", "certificates", "rotation", string(key)); err != nil {
				return nil, err
			}
		}
		targets = append(targets, next)
	}
	return targets, nil
}

func (c *command) follow(ctx context.Context, g goal, t *v1alpha1.TenantCluster) error {
	for _, target := range g.targets {
		format := "Following the rotation of the %s of tenant %q in namespace %q, which was asked for earlier.\n"
		if target.raised {
			format = "Rotating the %s of tenant %q in namespace %q.\n"
		}
		fmt.Fprintf(c.ErrOut, format, target.key, t.Name, t.Namespace)
	}
	if !c.Wait {
		if tenantstate.Paused(t) {
			fmt.Fprintln(c.ErrOut, change.WhilePaused(g.cluster, t).Message)
		}
		if tenantstate.Hibernated(t) {
			c.Sayf("The tenant is hibernated, and rotates only after: %s", g.cluster.BerthOn(t, "wake"))
		}
		c.Sayf("See how far it has come with: %s", g.cluster.BerthOn(t, "describe"))
		return nil
	}
	last, err := c.Await(ctx, g.cluster, t, "rotate its keys", g.judge)
	if err != nil {
		return err
	}
	g.report(c.ErrOut, last)
	return nil
}
