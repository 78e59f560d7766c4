package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const fieldsHead = `# Fields

<!-- Written by "make generate" from the comments in pkg/apis. -->

This page lists every field of Berth's kinds, as ` + "`kubectl explain`" + ` does. The [glossary](glossary.md) explains the terms, and
[Conditions and phases](conditions.md) the values of ` + "`status.conditions` and `status.phase`" + `.

`

// upstream are the fields whose types Kubernetes itself documents.
var upstream = []string{"affinity", "conditions", "env", "imagePullSecrets", "namespaceSelector", "nodeTaints", "resources", "selector", "tolerations"}

// fields is a page that is being written.
type fields struct {
	strings.Builder
	kind string
	// described says, for each set of fields, where the page has it already.
	described map[string]string
}

func fieldsPage(folder string) (string, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil {
		return "", err
	}
	page := fields{described: map[string]string{}}
	var links []string
	for _, file := range files {
		var crd apiextensionsv1.CustomResourceDefinition
		text, err := os.ReadFile(file)
		if err = cmp.Or(err, yaml.Unmarshal(text, &crd)); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		version, schema := crd.Spec.Versions[0].Name, crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		page.kind = crd.Spec.Names.Kind
		links = append(links, fmt.Sprintf("- [%s](#%s)\n", page.kind, strings.ToLower(page.kind)))
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\nIts API version is `%s/%s`, and its scope is %s.",
			page.kind, schema.Description, crd.Spec.Group, version, crd.Spec.Scope)
		if short := crd.Spec.Names.ShortNames; len(short) > 0 {
			fmt.Fprintf(&page, " `kubectl` also knows it as `%s`.", strings.Join(short, "` and `"))
		}
		page.WriteString("\n\n| Field | Type | Meaning |\n|---|---|---|\n")
		page.rows("spec.", schema.Properties["spec"])
		page.rows("status.", schema.Properties["status"])
	}
	return fieldsHead + strings.Join(links, "") + page.String(), nil
}

func (f *fields) rows(prefix string, parent apiextensionsv1.JSONSchemaProps) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field := parent.Properties[name]
		path, inner, kind, meaning := prefix+name, field, typeOf(field), cell(field.Description)
		if field.Items != nil {
			inner, path = *field.Items.Schema, path+"[]"
		}
		if slices.Contains(parent.Required, name) {
			kind += ", required"
		}
		if field.Default != nil && !slices.Contains([]string{"{}", `""`}, string(field.Default.Raw)) {
			kind += ", default `" + strings.Trim(string(field.Default.Raw), `"`) + "`"
		}
		content, _ := json.Marshal(inner.Properties) // It was read from JSON.
		earlier, repeated := f.described[string(content)]
		nested := len(inner.Properties) > 0 && !slices.Contains(upstream, name)
		if nested && repeated {
			meaning += " It has the same fields as " + earlier + "."
		}
		fmt.Fprintf(f, "| `%s` | %s | %s |\n", prefix+name, kind, meaning)
		if nested && !repeated {
			f.described[string(content)] = fmt.Sprintf("`%s` of [%s](#%s)", prefix+name, f.kind, strings.ToLower(f.kind))
			f.rows(path+".", inner)
		}
	}
}

func typeOf(field apiextensionsv1.JSONSchemaProps) string {
	switch {
	case len(field.Enum) > 0:
		var values []string
		for _, value := range field.Enum {
			values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
		}
		return strings.Join(values, " or ")
	case field.XIntOrString:
		return "number or string"
	case field.Items != nil && len(field.Items.Schema.Enum) > 0:
		return "list, each " + typeOf(*field.Items.Schema)
	case field.Items != nil:
		return "list of " + typeOf(*field.Items.Schema) + "s"
	case field.Format == "date-time":
		return "time"
	case field.AdditionalProperties != nil:
		return "map"
	default:
		return field.Type
	}
}
