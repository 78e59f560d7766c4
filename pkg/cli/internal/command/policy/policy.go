// Package policy is the policy command.
package policy

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/flatten"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "policy",
		Aliases: []string{"policies"},
		Short:   "Show the rules and templates of a namespace",
		Long: "Show the TenantPolicies that bind a namespace, and the TenantTemplates that its tenants may name. A tenant\n" +
			"must obey every policy. If you are in several teams and may not read namespaces, the policies of your\n" +
			"other namespaces may be shown too.",
		Example: "  berth policy -n team-a",
		Args:    usage.NoArgs,
	}
	flags := kube.AddFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		policies, templates, err := find(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if len(policies) == 0 {
			fmt.Fprintf(&text, "No TenantPolicy binds namespace %q.\n\n", cluster.Namespace)
		}
		for _, policy := range policies {
			if err := showPolicy(&text, policy); err != nil {
				return err
			}
		}
		showTemplates(&text, policies, templates)
		_, err = text.WriteTo(streams.Out)
		return err
	}
	return cmd
}

// showPolicy calls each rule by its field, as refusals and the reference do.
func showPolicy(out io.Writer, policy *v1alpha1.TenantPolicy) error {
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&policy.Spec)
	if err != nil {
		return err
	}
	delete(spec, "namespaceSelector")
	scope := "all namespaces"
	if selector, err := policyrules.Selector(policy); err == nil && !selector.Empty() {
		scope = "namespaces with " + selector.String()
	}
	fmt.Fprintf(out, "TenantPolicy %s, for %s:\n", terminal.Line(policy.Name), terminal.Line(scope))
	var rows [][]string
	for _, field := range flatten.Fields(spec) {
		rows = append(rows, []string{field.Name(), flatten.Text(field.Value)})
	}
	if policy.Spec.MaxTTL != nil {
		rows[slices.IndexFunc(rows, func(row []string) bool { return row[0] == "maxTTL" })][1] = duration(policy.Spec.MaxTTL)
	}
	if len(rows) == 0 {
		rows = [][]string{{"<no rules>"}}
	}
	table(out, rows)
	fmt.Fprintln(out)
	return nil
}

func showTemplates(out io.Writer, policies policyrules.Set, templates []v1alpha1.TenantTemplate) {
	if len(templates) == 0 {
		fmt.Fprintln(out, "Templates: <none>")
		return
	}
	rows := [][]string{{"NAME", "VERSION", "TTL", "NODE POOLS", "NOTE"}}
	for i := range templates {
		template := &templates[i]
		var pools []string
		for _, pool := range template.Spec.NodePools {
			pools = append(pools, pool.Name)
		}
		note := noteOn(template, policies)
		rows = append(rows, []string{template.Name, template.Spec.Tenant.Version, duration(template.Spec.Tenant.TTL), strings.Join(pools, ","), note})
	}
	fmt.Fprintln(out, "Templates:")
	table(out, rows)
}

// noteOn says what keeps a tenant from having nothing but a template.
func noteOn(template *v1alpha1.TenantTemplate, policies policyrules.Set) string {
	broken := sets.New[string]()
	for _, policy := range policies {
		broken.Insert(slices.Collect(maps.Keys(policyrules.Verdict(policy, template).Breaks))...)
	}
	if policies.PrivilegedWorkers() != "" && slices.ContainsFunc(template.Spec.NodePools, func(pool v1alpha1.TemplateNodePool) bool { return pool.Pods != nil }) {
		broken.Insert("allowPrivilegedWorkers")
	}
	var notes []string
	if broken.Has("maxTTL") {
		notes = append(notes, "A tenant needs a ttl of its own.")
	}
	if len(broken.Delete("maxTTL")) > 0 {
		notes = append(notes, "By itself it breaks "+strings.Join(sets.List(broken), ", ")+".")
	}
	return strings.Join(notes, " ")
}

// duration leaves out the zeros at the end of 168h0m0s.
func duration(d *metav1.Duration) string {
	if d == nil {
		return ""
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.Duration.String())
}

func table(out io.Writer, rows [][]string) {
	writer := printers.GetNewTabWriter(out)
	for _, row := range rows {
		for i := range row {
			row[i] = terminal.Cell(row[i])
		}
		fmt.Fprintln(writer, "  "+strings.Join(row, "\t"))
	}
	_ = writer.Flush() // A bytes.Buffer takes every write.
}
