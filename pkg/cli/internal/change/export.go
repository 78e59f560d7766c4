package change

import (
	"bytes"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// Print prints object as a manifest that can be committed and applied: without status, and
// without the metadata that the cluster keeps. The object must have its kind set.
func (c *Command) Print(object runtime.Object) error {
	manifest, err := kube.Encode(object)
	if err != nil {
		return err
	}
	name, namespace, labels, annotations := manifest.GetName(), manifest.GetNamespace(), manifest.GetLabels(), manifest.GetAnnotations()
	delete(manifest.Object, "status")
	delete(manifest.Object, "metadata")
	for _, name := range []string{corev1.LastAppliedConfigAnnotation, v1alpha1.RolloutAnnotation, v1alpha1.TakenBackAnnotation} {
		delete(annotations, name)
	}
	manifest.SetName(name)
	manifest.SetNamespace(namespace)
	if len(labels) > 0 {
		manifest.SetLabels(labels)
	}
	if len(annotations) > 0 {
		manifest.SetAnnotations(annotations)
	}

	var text bytes.Buffer
	if err := new(printers.YAMLPrinter).PrintObj(manifest, &text); err != nil {
		return err
	}
	return terminal.WriteData(c.Out, text.Bytes())
}
