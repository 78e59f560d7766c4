package addons

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// maxGrowth is how many times its own size a document may reach through aliases.
const maxGrowth = 32

// splitJSON makes a document of each value in a run of JSON values, such as jq prints.
func splitJSON(documents []string) (split []string) {
	for _, text := range documents {
		var values []string
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		err := decoder.Decode(&value)
		for ; err == nil; err = decoder.Decode(&value) {
			values = append(values, string(value))
		}
		if !errors.Is(err, io.EOF) || len(values) < 2 {
			values = []string{text}
		}
		split = append(split, values...)
	}
	return split
}

// decode reads one document as kubectl does. It refuses a repeated key, which is
// how two objects look when the line between them is missing.
func decode(text string) (content any, err error) {
	// JSON has escapes that the YAML parser refuses.
	if repeated, err := kjson.UnmarshalStrict([]byte(text), &content); err == nil {
		return content, errors.Join(repeated...)
	}
	if err := checkYAML(text); err != nil {
		return nil, err
	}
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = utiljson.Unmarshal(converted, &content)
	}
	return content, err
}

// checkYAML finds what the conversion to JSON would drop or blow up. The conversion's
// own strict mode would not do: it takes a key that overrides a merge for a repeated one.
func checkYAML(text string) error {
	var content, rest any
	decoder := yamlv3.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&content); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if !errors.Is(decoder.Decode(&rest), io.EOF) {
		return errors.New("more text follows the end of the object; put a line --- before it")
	}
	if expandedSize(content) > maxGrowth*len(text) {
		return errors.New("its aliases make it too large; repeat less")
	}
	return nil
}

func expandedSize(content any) int {
	size := 1
	switch content := content.(type) {
	case string:
		size += len(content)
	case []any:
		for _, item := range content {
			size += expandedSize(item)
		}
	case map[string]any:
		for name, value := range content {
			size += len(name) + expandedSize(value)
		}
	case map[any]any:
		for name, value := range content {
			size += expandedSize(name) + expandedSize(value)
		}
	}
	return size
}
