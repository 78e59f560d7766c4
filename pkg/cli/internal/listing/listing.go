// Package listing lists and watches objects of one kind, as kubectl get does.
package listing

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// Kind says how objects of a kind are named and shown.
type Kind struct {
	schema.GroupVersionKind
	// Plural is what users call them.
	Plural string
	// Name returns the name in an argument.
	Name func(arg string) string
	// Find returns one object, or an error that is already explained.
	Find func(ctx context.Context, cluster *kube.Cluster, name string) (*unstructured.Unstructured, error)
	// Select, if set, stands in for a plain list. Its rows name their own namespace, and it takes no selector and no watch.
	Select func(ctx context.Context, cluster *kube.Cluster, query kube.Query) ([]unstructured.Unstructured, error)
	// Tenant, if set, names the tenant that an object is for. An argument then selects by that, and Find is not needed.
	Tenant func(object *unstructured.Unstructured) string
	// Prepare, if set, reads whatever else the rows of a batch need.
	Prepare func(ctx context.Context, cluster *kube.Cluster, changes []kube.Change)
	Header  Row
	Row     func(change kube.Change, age string) (Row, error)
}

// Row is a line of the table, without the namespace.
type Row struct {
	Always, Wide []string
	// Sparse columns follow Always, and appear only if an object of the first batch has a value in one of them.
	Sparse []string
}

type command struct {
	kind          Kind
	streams       genericiooptions.IOStreams
	kube          *kube.Flags
	output        *outputFlags
	allNamespaces bool
	selector      string
	watch         bool
	// tenant is the argument, for a kind that has Tenant.
	tenant string
}

// Attach makes cmd the command that lists a kind. The function that it returns changes the kind before the command runs.
func Attach(cmd *cobra.Command, streams genericiooptions.IOStreams, flags *kube.Flags, kind Kind) (use func(Kind)) {
	c := &command{kind: kind, streams: streams, kube: flags, output: addOutputFlags(cmd)}
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "List the "+kind.Plural+" of every namespace")
	cmd.Flags().StringVarP(&c.selector, "selector", "l", "", "List only "+kind.Plural+" with these labels, such as tier=production")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "After the list, print each change until interrupted")
	cmd.RunE = c.run
	return func(other Kind) { c.kind = other }
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	query := kube.Query{Kind: c.kind.GroupVersionKind}
	if len(args) > 0 && c.kind.Tenant != nil {
		c.tenant = c.kind.Name(args[0])
	} else if len(args) > 0 {
		if c.allNamespaces || c.selector != "" {
			return usage.Errorf(cmd, "a name cannot be combined with --all-namespaces or --selector")
		}
		query.Name = c.kind.Name(args[0])
	}
	selects := c.kind.Select != nil
	if selects && (c.watch || c.selector != "") {
		return usage.Errorf(cmd, "%s cannot be listed with --watch or --selector", c.kind.Plural)
	}
	var err error
	if query.Labels, err = labels.Parse(c.selector); err != nil {
		return usage.Errorf(cmd, "--selector %q: %w", c.selector, err)
	}
	out, err := c.output.printer(c.streams.Out, c.kind, c.allNamespaces && !selects)
	if err != nil {
		return usage.Errorf(cmd, "%w", err)
	}
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	if table, forPeople := out.(*table); forPeople && c.kind.Prepare != nil {
		table.prepare = func(changes []kube.Change) { c.kind.Prepare(cmd.Context(), cluster, changes) }
	}
	if !c.allNamespaces {
		query.Namespace = cluster.Namespace
	}

	ctx := cmd.Context()
	if selects {
		items, err := c.kind.Select(ctx, cluster, query)
		if err != nil {
			return err
		}
		return c.print(ctx, cluster, out, items)
	}
	if query.Name != "" {
		raw, err := c.kind.Find(ctx, cluster, query.Name)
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
	return c.print(ctx, cluster, out, list.Items)
}

func (c *command) print(ctx context.Context, cluster *kube.Cluster, out printer, items []unstructured.Unstructured) error {
	items = slices.DeleteFunc(items, func(item unstructured.Unstructured) bool { return c.ofOtherTenant(&item) })
	if _, forPeople := out.(*table); forPeople && len(items) == 0 {
		fmt.Fprintln(c.streams.ErrOut, c.nothingFound(ctx, cluster))
	}
	return out.list(items)
}

func (c *command) ofOtherTenant(object *unstructured.Unstructured) bool {
	return c.tenant != "" && c.kind.Tenant(object) != c.tenant
}

func (c *command) nothingFound(ctx context.Context, cluster *kube.Cluster) string {
	sought := c.kind.Plural
	if c.tenant != "" {
		sought += fmt.Sprintf(" of tenant %q", c.tenant)
	}
	switch {
	case c.allNamespaces:
		return fmt.Sprintf("No %s found.", sought)
	case cluster.NamespaceMissing(ctx):
		return fmt.Sprintf("No %s found: namespace %q does not exist.", sought, cluster.Namespace)
	}
	return fmt.Sprintf("No %s found in namespace %q.", sought, cluster.Namespace)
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
			changes := slices.DeleteFunc(update.Changes, func(change kube.Change) bool { return c.ofOtherTenant(change.Object) })
			if err := out.changes(changes); err != nil {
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

// printer prints objects in one format.
type printer interface {
	// list prints the objects as one document.
	list(items []unstructured.Unstructured) error
	// changes prints each object by itself, and may be called again.
	changes(changes []kube.Change) error
}
