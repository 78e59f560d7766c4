// Package selection lets a command act on one tenant by name, or on many by their labels.
package selection

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// Tenant is one that was selected, as it was then.
type Tenant struct {
	*v1alpha1.TenantCluster

	// Raw also has the fields that this build does not know.
	Raw *unstructured.Unstructured
	// Cluster has the tenant's namespace.
	Cluster *kube.Cluster
}

// Action is what a command does.
type Action struct {
	*change.Command

	Consent *terminal.Consent
	// Verb begins the question, such as "Delete". Done completes "3 tenants were …".
	Verb, Done string
	// One does it all for a tenant that the user has named.
	One func(ctx context.Context, cluster *kube.Cluster, name string) error
	// Check says why the change cannot be made, or else what the user should know before agreeing to it.
	Check func(t Tenant) (note string, err error)
	// Start makes or exports the change. It must leave alone another tenant that has taken the name.
	Start func(ctx context.Context, t Tenant) error
	// Await waits for the change, and reports through progress. It is called for many tenants at once.
	Await func(ctx context.Context, progress *change.Command, t Tenant) error
}

type command struct {
	Action

	selector           string
	all, allNamespaces bool
	labels             labels.Selector
}

// Attach gives cmd the connection flags, -l, --all and -A, and makes it run the action.
func Attach(cmd *cobra.Command, action Action) {
	c, connection := &command{Action: action}, kube.AddFlags(cmd)
	cmd.Flags().StringVarP(&c.selector, "selector", "l", "", "In place of NAME, each tenant with these labels, such as team=shop")
	cmd.Flags().BoolVar(&c.all, "all", false, "In place of NAME, each tenant of the namespace")
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "With --selector or --all, the tenants of every namespace")
	cmd.Args, cmd.ValidArgsFunction = c.check, connection.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := connection.Connect()
		if err != nil {
			return err
		} else if len(args) > 0 {
			return c.One(cmd.Context(), cluster, usage.TenantName(args[0]))
		}
		tenants, err := c.find(cmd.Context(), cluster)
		if err != nil || len(tenants) == 0 {
			return err
		}
		return c.run(cmd.Context(), tenants)
	}
}

func (c *command) check(cmd *cobra.Command, args []string) (err error) {
	selects := cmd.Flags().Changed("selector")
	if c.labels, err = labels.Parse(c.selector); err != nil {
		return usage.Errorf(cmd, "--selector %q: %w", c.selector, err)
	}
	switch {
	case selects && strings.TrimSpace(c.selector) == "":
		return usage.Errorf(cmd, "--selector is empty, as from a variable that is not set; give labels, or --all for every tenant")
	case len(args) > 0 && (selects || c.all || c.allNamespaces):
		return usage.Errorf(cmd, "a name cannot be combined with --selector, --all or --all-namespaces")
	case c.allNamespaces && cmd.Flags().Changed("namespace"):
		return usage.Errorf(cmd, "--all-namespaces cannot be combined with --namespace; leave out one of them")
	case selects && c.all:
		return usage.Errorf(cmd, "--all cannot be combined with --selector; leave out one of them")
	case selects || c.all:
		return nil
	case len(args) == 0:
		return usage.Errorf(cmd, "%s needs the name of a tenant, --selector or --all", cmd.Name())
	}
	return usage.OneTenant(cmd, args)
}

func (c *command) find(ctx context.Context, cluster *kube.Cluster) (tenants []Tenant, err error) {
	query, where := kube.Query{Kind: kube.TenantKind, Labels: c.labels}, "any namespace"
	if !c.allNamespaces {
		query.Namespace, where = cluster.Namespace, fmt.Sprintf("namespace %q", cluster.Namespace)
	}
	list, err := cluster.Find(ctx, query)
	if err != nil {
		return nil, cluster.Explain(err)
	}
	for i := range list.Items {
		if raw := &list.Items[i]; !tenantstate.Unclaimed(raw) {
			t, err := kube.Decode[v1alpha1.TenantCluster](raw)
			if err != nil {
				return nil, err
			}
			tenants = append(tenants, Tenant{TenantCluster: t, Raw: raw, Cluster: cluster.In(t.Namespace)})
		}
	}
	if left := len(list.Items) - len(tenants); left > 0 {
		c.Sayf("Leaving out %s of a pool that nobody has claimed. To have fewer, lower the TenantPool's size.", count(left))
	}
	if len(list.Items) == 0 && !c.allNamespaces && cluster.NamespaceMissing(ctx) {
		return nil, fmt.Errorf("namespace %q does not exist; choose another with -n", cluster.Namespace)
	} else if len(tenants) == 0 {
		c.Sayf("No tenant is selected in %s, so nothing was %s.", where, c.Done)
	}
	return tenants, nil
}

func count(tenants int) string {
	if tenants == 1 {
		return "1 tenant"
	}
	return fmt.Sprintf("%d tenants", tenants)
}
