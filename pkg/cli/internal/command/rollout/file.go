package rollout

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

const maxFileBytes = 1 << 20

// read returns the one FleetRollout of a file, which may hold other kinds too.
func read(path string, in io.Reader) (*v1alpha1.FleetRollout, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--filename: %w", err)
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("--filename: %w", err)
	} else if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is longer than 1 MiB", path)
	}
	var found []*v1alpha1.FleetRollout
	var other string
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			_, err = yamllimit.Object.Check(document)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		var kind metav1.TypeMeta
		if err = yaml.Unmarshal(document, &kind); err == nil && kind.Kind == kube.RolloutKind.Kind {
			found = append(found, &v1alpha1.FleetRollout{})
			_, _, err = strict.Decode(document, nil, found[len(found)-1])
		} else if kind.Kind != "" {
			other = fmt.Sprintf("; it has the kind %q", kind.Kind)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s must hold one FleetRollout, and holds %d%s", path, len(found), other)
	}
	given := found[0]
	return &v1alpha1.FleetRollout{ObjectMeta: metav1.ObjectMeta{Name: given.Name, Labels: given.Labels, Annotations: given.Annotations}, Spec: given.Spec}, nil
}

// strict reads as the API server does, and names a faulty field by its path.
var strict = json.NewSerializerWithOptions(json.DefaultMetaFactory, nil, runtime.NewScheme(), json.SerializerOptions{Yaml: true, Strict: true})
