package apply

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/naming"
)

// inputsAnnotation has the [Inputs] from which an object was rendered.
const inputsAnnotation = "berth.dev/inputs"

// Inputs stand for the values from which an object is rendered, as NAME=DIGEST pairs between spaces.
// They are stored, so a name must keep its meaning, and its value the same JSON, from release to release.
type Inputs string

// InputsOf digests each of the named values.
func InputsOf(values map[string]any) Inputs {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+naming.Digest(8, values[name]))
	}
	return Inputs(strings.Join(pairs, " "))
}

// Agree reports whether both are known, and no name has two digests. So an input that a later release adds is no change.
func (i Inputs) Agree(other Inputs) bool {
	digests := map[string]string{}
	for pair := range strings.FieldsSeq(string(i + " " + other)) {
		name, digest, _ := strings.Cut(pair, "=")
		if first, seen := digests[name]; seen && first != digest {
			return false
		}
		digests[name] = digest
	}
	return i != "" && other != ""
}

// Pin keeps an object as another release of Berth rendered it, until its inputs change or someone edits it.
// The zero value keeps nothing.
type Pin struct {
	// Inputs are those of the object as it is wanted now.
	Inputs Inputs
	// Adopted are taken for the inputs of a live object that records none.
	Adopted Inputs
	// Renew keeps nothing this time, and still records the inputs.
	Renew bool
}

func (p Pin) holds(live client.Object) bool {
	return !p.Renew && p.Inputs.Agree(cmp.Or(Inputs(live.GetAnnotations()[inputsAnnotation]), p.Adopted))
}

// HasInputs reports whether an object records the inputs from which it was rendered.
func HasInputs(object client.Object) bool { return object.GetAnnotations()[inputsAnnotation] != "" }
