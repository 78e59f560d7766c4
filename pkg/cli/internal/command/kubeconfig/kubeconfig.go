// Package kubeconfig is the kubeconfig command.
package kubeconfig

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/credential"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	kube        *kube.Flags
	streams     genericiooptions.IOStreams
	merge       bool
	contextName string
	identity    identity
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kubeconfig NAME",
		Short: "Print a kubeconfig for a tenant, or merge it into yours",
		Long: "Print a kubeconfig for a tenant, or merge it into yours. It is the admin's, unless --user\n" +
			"asks for a short-lived one that has only the rights which the tenant's RBAC gives it.",
		Example: `  berth kubeconfig demo > demo.kubeconfig
  berth kubeconfig demo --merge
  berth kubeconfig demo --user ann --group developers --ttl 2h > ann.kubeconfig`,
	}
	// Here --user names whom the kubeconfig is for, so kubectl's flag of that name is left out.
	c := &command{streams: streams, kube: kube.AddFlags(cmd, "user")}
	cmd.Flags().BoolVar(&c.merge, "merge", false, "Add the tenant to your kubeconfig file as a context")
	cmd.Flags().StringVar(&c.contextName, "context-name", "", "With --merge, the name of the new entries (default: [USER@]NAME.NAMESPACE.berth)")
	cmd.Flags().StringVar(&c.identity.user, "user", "", "Issue a short-lived credential for this user of the tenant")
	cmd.Flags().StringArrayVar(&c.identity.groups, "group", nil, "With --user, a group of the user; repeat it for more")
	usage.DurationVar(cmd.Flags(), &c.identity.ttl, "ttl", defaultTTL, "With --user, how long the credential works; from 10m to 720h")
	c.kube.RunOnTenant(c.run)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if c.contextName = strings.TrimSpace(c.contextName); c.contextName != "" && !c.merge {
			return usage.Errorf(cmd, "--context-name needs --merge")
		}
		var err error
		if c.identity, err = c.identity.checked(cmd.Flags().Changed); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		return nil
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	t, err := cluster.Tenant(ctx, name)
	if err != nil {
		return err
	}
	if c.identity.user != "" {
		return c.forUser(ctx, cluster, t)
	}
	return c.forAdmin(ctx, cluster, t)
}

func (c *command) forAdmin(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	data, err := inside.Kubeconfig(ctx, cluster, t)
	if err != nil {
		return err
	}
	if !c.merge {
		return credential.Write(c.streams, t.Status.KubeconfigSecretName, data)
	}
	access, err := inside.Parse(data)
	if err != nil {
		return fmt.Errorf("nothing was merged: Secret %q is not as Berth wrote it: %w", t.Status.KubeconfigSecretName, err)
	}
	return c.save(c.entry(cluster, t, access))
}

func (c *command) forUser(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	admin, err := inside.Connect(ctx, cluster, t)
	if err != nil {
		return err
	}
	access, expires, err := c.issue(ctx, admin)
	if err != nil {
		return fmt.Errorf("cannot issue a credential for tenant %q: %w", t.Name, err)
	}
	deliver := c.print
	if c.merge {
		deliver = c.save
	}
	if err := deliver(c.entry(cluster, t, access)); err != nil {
		return err
	}
	fmt.Fprintf(c.streams.ErrOut, "User %q has no rights until RBAC in the tenant gives some. The credential expires at %s.\n",
		c.identity.user, terminal.Time(expires))
	return nil
}

// entry never takes its name from the Secret, whose editor could choose one of the user's own.
func (c *command) entry(cluster *kube.Cluster, t *v1alpha1.TenantCluster, access inside.Access) entry {
	name := t.Name + "." + t.Namespace + ".berth"
	if c.identity.user != "" {
		name = c.identity.user + "@" + name
	}
	return entry{
		name:   cmp.Or(c.contextName, name),
		origin: origin{Management: cluster.Server, Namespace: t.Namespace, Tenant: t.Name, User: c.identity.user},
		access: access,
	}
}

// print leaves out the mark of a merge: the file is for handing on, and the mark names the
// management cluster.
func (c *command) print(e entry) error {
	data, err := clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{e.name: {Server: e.access.Server, CertificateAuthorityData: e.access.Authority}},
		AuthInfos:      map[string]*api.AuthInfo{e.name: {ClientCertificateData: e.access.Certificate, ClientKeyData: e.access.Key}},
		Contexts:       map[string]*api.Context{e.name: {Cluster: e.name, AuthInfo: e.name}},
		CurrentContext: e.name,
	})
	if err != nil {
		return err
	}
	return terminal.WriteData(c.streams.Out, data)
}
