package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/version"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func (f *facts) checkVersion() result {
	const s subject = "Kubernetes"
	reported := f.version.value.GitVersion
	parsed, err := version.ParseGeneric(reported)
	switch {
	case err != nil:
		return s.is(unknown, "the server gives its version as %q", reported)
	case parsed.LessThan(version.MajorMinor(1, usage.OldestMinor)):
		return s.is(fail, "%s is too old; upgrade the cluster to 1.%d or newer", reported, usage.OldestMinor)
	}
	return s.is(pass, "%s", reported)
}

func (f *facts) checkStorage() result {
	const s subject = "Storage"
	const defaultAnnotation = "storageclass.kubernetes.io/is-default-class"
	const remedy = "annotate one with " + defaultAnnotation + "=true"
	if f.classes.err != nil {
		return s.is(unknown, "%v", f.classes.err)
	}
	for _, class := range f.classes.value.Items {
		if class.Annotations[defaultAnnotation] == "true" || class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true" {
			return s.is(pass, "the default StorageClass is %s", class.Name)
		}
	}
	for _, store := range f.stores.value.Items {
		// A store that is Ready has its volumes.
		managed := store.Spec.Etcd.Managed
		if managed != nil && managed.StorageClassName == "" && !meta.IsStatusConditionTrue(store.Status.Conditions, v1alpha1.ConditionReady) {
			return s.is(fail, "no default StorageClass, and DataStore %s needs one; %s", store.Name, remedy)
		}
	}
	return s.is(warn, "no default StorageClass, which a new managed DataStore needs unless it names a class; %s", remedy)
}

func (f *facts) checkNodes() result {
	const s subject = "Nodes"
	if f.nodes.err != nil {
		return s.is(unknown, "%v", f.nodes.err)
	}
	total, ready, usable := len(f.nodes.value.Items), 0, 0
	for _, node := range f.nodes.value.Items {
		if !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}) {
			continue
		}
		ready++
		if !node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Effect != corev1.TaintEffectPreferNoSchedule
		}) {
			usable++
		}
	}
	switch {
	case ready == 0:
		return s.is(fail, "0 of %d are Ready; add a node, or repair one", total)
	case usable == 0:
		return s.is(fail, "every Ready node is cordoned or tainted; uncordon one, remove its taints, or add a node")
	}
	return s.is(pass, "%d of %d Ready and schedulable", usable, total)
}
