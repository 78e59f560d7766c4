package listing

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

const formats = "wide, json, yaml, name, jsonpath=TEMPLATE or go-template=TEMPLATE"

type outputFlags struct {
	print     *genericclioptions.PrintFlags
	noHeaders bool
	labels    []string
}

func addOutputFlags(cmd *cobra.Command) *outputFlags {
	f := &outputFlags{print: genericclioptions.NewPrintFlags("")}
	f.print.AddFlags(cmd)
	cmd.Flag("output").Usage = "Output format: " + formats
	for _, name := range []string{"template", "allow-missing-template-keys", "show-managed-fields"} {
		cmd.Flag(name).Hidden = true
	}
	cmd.Flags().BoolVar(&f.noHeaders, "no-headers", false, "Leave out the table's first line")
	cmd.Flags().StringSliceVarP(&f.labels, "label-columns", "L", nil, "Add a column for each of these labels, such as team,tier")
	usage.Suggest(cmd, "output", "wide", "json", "yaml", "name")
	return f
}

func (f *outputFlags) printer(out io.Writer, kind Kind, withNamespace bool) (printer, error) {
	format, template, hasTemplate := strings.Cut(*f.print.OutputFormat, "=")
	format = strings.ToLower(strings.TrimSpace(format))
	if hasTemplate {
		format += "=" + template
	}
	if format == "wide" || format == "" && *f.print.TemplatePrinterFlags.TemplateArgument == "" {
		labels, err := f.labelKeys()
		return &table{
			out: printers.GetNewTabWriter(out), kind: kind, labels: labels,
			withHeader: !f.noHeaders, withNamespace: withNamespace, wide: format == "wide",
		}, err
	}
	*f.print.OutputFormat = format
	delegate, err := f.print.ToPrinter()
	if genericclioptions.IsNoCompatiblePrinterError(err) {
		return nil, fmt.Errorf("--output must be %s, not %q", formats, format)
	}
	if err != nil {
		return nil, err
	}
	return documents{out: out, delegate: delegate}, nil
}

func (f *outputFlags) labelKeys() (keys []string, err error) {
	for _, given := range f.labels {
		if key := strings.TrimSpace(given); len(validation.IsQualifiedName(key)) == 0 {
			keys = append(keys, key)
		} else if key != "" {
			return nil, fmt.Errorf("--label-columns takes the keys of labels, not %q; to select by a label, use -l", given)
		}
	}
	return keys, nil
}

// documents prints objects as kubectl does in its formats for programs.
type documents struct {
	out      io.Writer
	delegate printers.ResourcePrinter
}

func (d documents) list(items []unstructured.Unstructured) error {
	return d.print(&unstructured.UnstructuredList{
		Object: map[string]any{"apiVersion": "v1", "kind": "List", "metadata": map[string]any{"resourceVersion": ""}},
		Items:  items,
	})
}

func (d documents) changes(changes []kube.Change) error {
	for _, change := range changes {
		if err := d.print(change.Object); err != nil {
			return err
		}
	}
	return nil
}

func (d documents) print(object runtime.Object) error {
	var text bytes.Buffer
	if err := d.delegate.PrintObj(object, &text); err != nil {
		return err
	}
	return terminal.WriteData(d.out, text.Bytes())
}
