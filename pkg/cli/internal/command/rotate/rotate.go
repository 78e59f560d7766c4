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
	streams genericiooptions.IOStreams
	kube    *kube.Flags
	change  *change.Flags
	chosen  map[tenant.Key]*bool
	all     bool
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
		Args: usage.OneTenant,
	}
	c := &command{streams: streams, kube: kube.AddFlags(cmd), change: change.AddFlags(cmd), chosen: map[tenant.Key]*bool{
		tenant.CA:             cmd.Flags().Bool("ca", false, "Rotate the cluster CA; each node that was joined by hand must then run rotate-node"),
		tenant.ServiceAccount: cmd.Flags().Bool("service-account", false, "Rotate the key that signs service account tokens"),
		tenant.Encryption:     cmd.Flags().Bool("encryption", false, "Rotate the key that encrypts Secrets in the store"),
		tenant.FrontProxy:     cmd.Flags().Bool("front-proxy", false, "Rotate the CA by which aggregated API servers know the API server"),
		tenant.Tunnel:         cmd.Flags().Bool("tunnel", false, "Rotate the CA of the tunnel"),
		tenant.StoreUser:      cmd.Flags().Bool("store-user", false, "Replace the API server's user in its store"),
	}}
	cmd.Flags().BoolVar(&c.all, "all", false, "Rotate all of these, so that no key in an earlier backup or Secret still works")
	cmd.ValidArgsFunction = c.kube.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		keys := slices.DeleteFunc(slices.Clone(tenant.Keys), func(key tenant.Key) bool { return c.chosen[key] == nil || !c.all && !*c.chosen[key] })
		if len(keys) == 0 {
			if cmd.Flags().Changed("ca") {
				return usage.Errorf(cmd, "no key is chosen; give --ca, the flag of another key, or --all")
			}
			keys = []tenant.Key{tenant.CA}
		}
		return c.run(cmd.Context(), usage.TenantName(args[0]), keys)
	}
	return cmd
}

func (c *command) run(ctx context.Context, name string, keys []tenant.Key) error {
	g, t, err := c.ask(ctx, name, keys)
	if t == nil {
		return err
	}
	return c.follow(ctx, g, t)
}

// ask raises the numbers. The tenant is nil if there is nothing to follow.
func (c *command) ask(ctx context.Context, name string, keys []tenant.Key) (goal, *v1alpha1.TenantCluster, error) {
	cluster, err := c.kube.Connect()
	if err != nil {
		return goal{}, nil, err
	}
	var raw *unstructured.Unstructured
	g := goal{cluster: cluster, name: name}
	// The lock keeps a number from being raised on the strength of a status that has moved on.
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if raw, err = cluster.RawTenant(ctx, name); err != nil {
			return err
		}
		if err := cluster.Editable(raw, "spec.certificates.rotation"); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(raw.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if g.targets, err = raise(raw, keys); err != nil || c.change.Export || !slices.ContainsFunc(g.targets, func(t target) bool { return t.raised }) {
			return err
		}
		return cluster.Explain(cluster.Patch(ctx, raw, patch))
	})
	switch {
	case apierrors.IsConflict(err):
		return g, nil, fmt.Errorf("tenant %q keeps changing, so no rotation was asked for; run the command again", name)
	case err != nil:
		return g, nil, err
	case c.change.Export:
		return g, nil, change.Export(c.streams.Out, raw)
	}
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return g, nil, err
	}
	return g, t, nil
}

// raise sets in raw the next number of each key that has no open rotation, and returns what to wait for.
func raise(raw *unstructured.Unstructured, keys []tenant.Key) ([]target, error) {
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return nil, err
	}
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
		fmt.Fprintf(c.streams.ErrOut, format, target.key, t.Name, t.Namespace)
	}
	if !c.change.Wait {
		if tenantstate.Paused(t) {
			fmt.Fprintln(c.streams.ErrOut, change.WhilePaused(g.cluster, t).Message)
		}
		if tenantstate.Hibernated(t) {
			fmt.Fprintln(c.streams.ErrOut, "The tenant is hibernated, and rotates only after:", g.cluster.BerthOn(t, "wake"))
		}
		fmt.Fprintln(c.streams.ErrOut, "See how far it has come with:", g.cluster.BerthOn(t, "describe"))
		return nil
	}
	last, err := change.Wait{
		Cluster: g.cluster, Tenant: t, Goal: "rotate its keys", Judge: g.judge, Progress: c.streams.ErrOut, Timeout: c.change.Timeout,
	}.Run(ctx)
	if err != nil {
		return err
	}
	g.report(c.streams.ErrOut, last)
	return nil
}
