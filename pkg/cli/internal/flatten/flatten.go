// Package flatten turns a part of an object's JSON into lines for people.
package flatten

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"berth.dev/berth/pkg/cli/internal/terminal"
)

// Field is a value that has no fields of its own.
type Field struct {
	// Path has the names that lead to it.
	Path  []string
	Value any
}

// Name is the path as people write it, and safe to print.
func (f Field) Name() string { return terminal.Line(strings.Join(f.Path, ".")) }

// Fields returns all that an object has, in the order of their paths.
func Fields(object map[string]any) (fields []Field) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		inner, _ := object[name].(map[string]any)
		if len(inner) == 0 {
			fields = append(fields, Field{Path: []string{name}, Value: object[name]})
		}
		for _, field := range Fields(inner) {
			fields = append(fields, Field{Path: append([]string{name}, field.Path...), Value: field.Value})
		}
	}
	return fields
}

// Text gives a value on one line that is safe to print.
func Text(value any) string {
	if text, _ := value.(string); text != "" {
		return terminal.Line(text)
	}
	if list, _ := value.([]any); len(list) > 0 {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = Text(item)
		}
		return strings.Join(items, ", ")
	}
	text, _ := json.Marshal(value) // It was read from JSON.
	return terminal.Line(string(text))
}
