// Package kubeconfig is the kubeconfig command.
package kubeconfig

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	streams     genericiooptions.IOStreams
	kube        *kube.Flags
	merge       bool
	contextName string
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kubeconfig NAME",
		Short: "Print a tenant's admin kubeconfig, or merge it into yours",
		Example: `  berth kubeconfig demo > demo.kubeconfig
  berth kubeconfig demo --merge`,
		Args: usage.OneTenant,
	}
	// Here --user would read as "a kubeconfig for this user", and hand out the admin's.
	c := &command{streams: streams, kube: kube.AddFlags(cmd, "user")}
	cmd.Flags().BoolVar(&c.merge, "merge", false, "Add the tenant to your kubeconfig file as a context")
	cmd.Flags().StringVar(&c.contextName, "context-name", "", "With --merge, the name of the new entries (default: NAME.NAMESPACE.berth)")
	cmd.ValidArgsFunction = c.kube.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.contextName = strings.TrimSpace(c.contextName); c.contextName != "" && !c.merge {
			return usage.Errorf(cmd, "--context-name needs --merge")
		}
		return c.run(cmd.Context(), usage.TenantName(args[0]))
	}
	return cmd
}

func (c *command) run(ctx context.Context, name string) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	t, err := cluster.Tenant(ctx, name)
	if err != nil {
		return err
	}
	data, err := read(ctx, cluster, t)
	if err != nil {
		return err
	}
	if !c.merge {
		if runsProgram(data) {
			fmt.Fprintln(c.streams.ErrOut, "Warning: this kubeconfig runs a program, which Berth's never do. Read it before you use it.")
		}
		return terminal.WriteData(c.streams.Out, data)
	}

	access, err := parse(data)
	if err != nil {
		return fmt.Errorf("nothing was merged: Secret %q is not as Berth wrote it: %w", t.Status.KubeconfigSecretName, err)
	}
	// The name is never taken from the Secret, whose editor could choose one of the user's own.
	return c.save(entry{
		name:   cmp.Or(c.contextName, t.Name+"."+t.Namespace+".berth"),
		origin: origin{Management: cluster.Server, Namespace: t.Namespace, Tenant: t.Name},
		access: access,
	})
}

func read(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) ([]byte, error) {
	next := "See more with: " + cluster.BerthOn(t, "describe")
	name := t.Status.KubeconfigSecretName
	if name == "" {
		return nil, fmt.Errorf("tenant %q has no kubeconfig yet: %s\n%s",
			t.Name, cmp.Or(terminal.Line(tenant.Ready(t).Message), "Berth's operator has not reported on it"), next)
	}
	var secret corev1.Secret
	err := cluster.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: name}, &secret)
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the kubeconfig Secret %q of tenant %q is missing\n%s", name, t.Name, next)
	case err != nil:
		return nil, cluster.Explain(err)
	case len(secret.Data[v1alpha1.KubeconfigKey]) == 0:
		return nil, fmt.Errorf("the kubeconfig Secret %q of tenant %q has nothing under the key %q\n%s", name, t.Name, v1alpha1.KubeconfigKey, next)
	}
	return secret.Data[v1alpha1.KubeconfigKey], nil
}
