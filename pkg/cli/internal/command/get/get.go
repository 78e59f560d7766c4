// Package get is the get command.
package get

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	streams       genericiooptions.IOStreams
	kube          *kube.Flags
	output        *outputFlags
	allNamespaces bool
	selector      string
	watch         bool
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get [NAME]",
		Aliases: []string{"list"},
		Short:   "List tenants",
		Example: `  berth get -A
  berth get -l tier=production -o wide
  berth get demo -w
  berth get demo -o jsonpath='{.status.endpoint.host}'`,
		Args: usage.OptionalTenant,
	}
	c := &command{streams: streams, kube: kube.AddFlags(cmd), output: addOutputFlags(cmd)}
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "List the tenants of every namespace")
	cmd.Flags().StringVarP(&c.selector, "selector", "l", "", "List only tenants with these labels, such as tier=production")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "After the list, print each change until interrupted")
	cmd.ValidArgsFunction = c.kube.CompleteTenant
	cmd.RunE = c.run
	return cmd
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	query := kube.Query{Kind: kube.TenantKind}
	if len(args) > 0 {
		if c.allNamespaces || c.selector != "" {
			return usage.Errorf(cmd, "a name cannot be combined with --all-namespaces or --selector")
		}
		query.Name = usage.TenantName(args[0])
	}
	var err error
	if query.Labels, err = labels.Parse(c.selector); err != nil {
		return usage.Errorf(cmd, "--selector %q: %w", c.selector, err)
	}
	out, err := c.output.printer(c.streams.Out, c.allNamespaces)
	if err != nil {
		return usage.Errorf(cmd, "%w", err)
	}
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	if !c.allNamespaces {
		query.Namespace = cluster.Namespace
	}

	ctx := cmd.Context()
	if query.Name != "" {
		raw, err := cluster.RawTenant(ctx, query.Name)
		if err != nil {
			return err
		}
		if !c.watch {
			return out.changes([]kube.Change{{Object: raw}})
		}
	}
	if c.watch {
		return c.follow(ctx, cluster, query, out)
	}
	list, err := cluster.Find(ctx, query)
	if err != nil {
		return cluster.Explain(err)
	}
	if _, forPeople := out.(*table); forPeople && len(list.Items) == 0 {
		fmt.Fprintln(c.streams.ErrOut, c.nothingFound(ctx, cluster))
	}
	return out.list(list.Items)
}

func (c *command) nothingFound(ctx context.Context, cluster *kube.Cluster) string {
	switch {
	case c.allNamespaces:
		return "No tenants found."
	case cluster.NamespaceMissing(ctx):
		return fmt.Sprintf("No tenants found: namespace %q does not exist.", cluster.Namespace)
	}
	return fmt.Sprintf("No tenants found in namespace %q.", cluster.Namespace)
}

// follow ends without error when ctx does, since an interrupt is how a watch is meant to end.
func (c *command) follow(ctx context.Context, cluster *kube.Cluster, query kube.Query, out printer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	listed, lost := false, false
	for update := range cluster.Follow(ctx, query) {
		switch {
		case update.Err == nil:
			if lost {
				fmt.Fprintln(c.streams.ErrOut, "Back in contact with the cluster.")
			}
			listed, lost = true, false
			if err := out.changes(update.Changes); err != nil {
				return err
			}
		case update.Final || !listed:
			return cluster.Explain(update.Err)
		case !lost:
			lost = true
			fmt.Fprintln(c.streams.ErrOut, "Lost contact with the cluster; trying again.")
		}
	}
	return nil
}

// printer prints tenants in one format.
type printer interface {
	// list prints the tenants as one document.
	list(items []unstructured.Unstructured) error
	// changes prints each tenant by itself, and may be called again.
	changes(changes []kube.Change) error
}
