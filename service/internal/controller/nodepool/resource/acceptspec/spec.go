package acceptspec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/podspec"
)

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

// acceptSpec checks what the CRD cannot, and fills in the selector, labels and taints.
func acceptSpec(cc *controllercontext.Context) error {
	spec, path := cc.Object.Spec, field.NewPath("spec")
	var errs field.ErrorList
	var err error
	if cc.Selector, err = metav1.LabelSelectorAsSelector(cmp.Or(spec.Hosts.Selector, &metav1.LabelSelector{})); err != nil {
		errs = append(errs, field.Invalid(path.Child("hosts", "selector"), field.OmitValueType{}, err.Error()))
	}

	cc.Labels = map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(spec.NodeLabels)) {
		name, value := strings.TrimSpace(given), strings.TrimSpace(spec.NodeLabels[given])
		errs = append(errs, checkPair(name, value, path.Child("nodeLabels").Key(given))...)
		cc.Labels[name] = value
	}

	for i, given := range spec.NodeTaints {
		at, taint := path.Child("nodeTaints").Index(i), corev1.Taint{Key: strings.TrimSpace(given.Key), Value: strings.TrimSpace(given.Value)}
		errs = append(errs, checkPair(taint.Key, taint.Value, at)...)
		known := slices.IndexFunc(effects, func(e corev1.TaintEffect) bool {
			return strings.EqualFold(string(e), strings.TrimSpace(string(given.Effect)))
		})
		if known < 0 {
			errs = append(errs, field.NotSupported(at.Child("effect"), given.Effect, effects))
			continue
		}
		if taint.Effect = effects[known]; slices.ContainsFunc(cc.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }) {
			errs = append(errs, field.Duplicate(at, taint.ToString()))
		}
		cc.Taints = append(cc.Taints, taint)
	}
	if cc.Mirrors, err = nodeprotocol.Mirrors(spec.RegistryMirrors); err != nil {
		errs = append(errs, field.Invalid(path.Child("registryMirrors"), field.OmitValueType{}, err.Error()))
	}
	if errs = append(errs, checkSizes(spec, path)...); len(errs) > 0 {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "%w. The pool's nodes stay as they are", errs[0])
	}
	return nil
}

func checkPair(name, value string, path *field.Path) field.ErrorList {
	if strings.HasPrefix(name, v1alpha1.GroupVersion.Group+"/") {
		return field.ErrorList{field.Forbidden(path, "the prefix berth.dev/ is Berth's own; choose another")}
	}
	return metav1validation.ValidateLabels(map[string]string{name: value}, path)
}

// smallestNode leaves pods some memory beside the kubelet and containerd.
var smallestNode = resource.MustParse("512Mi")

func checkSizes(spec v1alpha1.NodePoolSpec, path *field.Path) (errs field.ErrorList) {
	if disk := nodespec.Disk(spec); disk.StorageClassName != "" && len(validation.IsDNS1123Subdomain(disk.StorageClassName)) > 0 {
		errs = append(errs, field.Invalid(path.Child("storageClassName"), disk.StorageClassName, "is not the name of a StorageClass"))
	}
	if spec.Pods == nil {
		return errs
	}
	at, resources := path.Child("pods", "resources"), nodespec.Resources(spec)
	if memory := resources.Limits.Memory(); memory.Cmp(smallestNode) < 0 {
		errs = append(errs, field.Invalid(at.Child("limits", "memory"), memory.String(), "a node needs at least "+smallestNode.String()))
	} else if cpu := resources.Limits.Cpu(); cpu.MilliValue() < 250 {
		errs = append(errs, field.Invalid(at.Child("limits", "cpu"), cpu.String(), "a node needs at least 250m"))
	} else if err := podspec.CheckResources(&resources); err != nil {
		errs = append(errs, field.Invalid(at, field.OmitValueType{}, err.Error()))
	}
	return errs
}
