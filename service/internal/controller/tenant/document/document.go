// Package document writes the configuration files of Kubernetes' programs.
//
// A Document is not a library's type, so it holds only what Berth or the user
// chose. A library's defaults would change with Berth's own upgrades, and older
// kubelets reject the fields of newer ones.
package document

import (
	"encoding/json"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/service/internal/memo"
)

// Document is a configuration file, or a part of one.
type Document = map[string]any

var converted = memo.New[[]byte](512)

// YAML returns a document's text. It panics on a value that JSON cannot hold, which is a bug.
func YAML(d Document) string {
	content, invalid := json.Marshal(d)
	text, err := converted.Get(func() ([]byte, error) { return yaml.JSONToYAML(content) }, content)
	if err := errors.Join(invalid, err); err != nil {
		panic(err)
	}
	return string(text)
}

// Merge lays a user's validated settings over base. Maps are merged, and all else is replaced.
func Merge(base Document, settings *runtime.RawExtension) Document {
	var over Document
	if settings == nil || utiljson.Unmarshal(settings.Raw, &over) != nil {
		return base
	}
	return merge(base, over)
}

func merge(base, over Document) Document {
	merged := maps.Clone(base)
	for name, value := range over {
		inner, nested := merged[name].(Document)
		if overInner, ok := value.(Document); ok && nested {
			value = merge(inner, overInner)
		}
		merged[name] = value
	}
	return merged
}

// Kubeconfig returns a kubeconfig with one context.
func Kubeconfig(cluster, user Document) Document {
	return Document{
		"apiVersion":      "v1",
		"kind":            "Config",
		"current-context": "local",
		"contexts":        []Document{{"name": "local", "context": Document{"cluster": "local", "user": "local"}}},
		"clusters":        []Document{{"name": "local", "cluster": cluster}},
		"users":           []Document{{"name": "local", "user": user}},
	}
}
