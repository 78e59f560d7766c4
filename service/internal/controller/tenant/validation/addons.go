package validation

import (
	"encoding/json"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	proxyv1alpha1 "k8s.io/kube-proxy/config/v1alpha1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	sigsjson "sigs.k8s.io/json"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	maxConfigBytes = 32 << 10
	// libraryMinor is the release whose configuration fields this build knows.
	libraryMinor = 37
)

func acceptAddons(spec *v1alpha1.TenantClusterSpec, found *problems) {
	strict := kubeversion.Minor(spec.Version) <= libraryMinor
	addons := &spec.Addons
	spec.Kubelet.Config = acceptConfig(specPath.Child("kubelet", "config"), spec.Kubelet.Config, &kubeletv1beta1.KubeletConfiguration{}, strict, found)
	addons.KubeProxy.Config =
		acceptConfig(specPath.Child("addons", "kubeProxy", "config"), addons.KubeProxy.Config, &proxyv1alpha1.KubeProxyConfiguration{}, strict, found)

	addons.CoreDNS.ExtraCorefile = strings.TrimSpace(plainText(addons.CoreDNS.ExtraCorefile))
	if !balanced(addons.CoreDNS.ExtraCorefile) {
		found.add(specPath.Child("addons", "coreDNS", "extraCorefile"), "its braces do not pair up; write whole server blocks, such as example.org:53 { … }")
	}
	for i := range addons.Manifests {
		source := &addons.Manifests[i]
		acceptSource(specPath.Child("addons", "manifests").Index(i), &source.SecretName, &source.ConfigMapName, found)
	}
}

// acceptConfig checks settings against a program's own type, and returns them
// in one spelling, without nulls or a header. The type never supplies a value.
func acceptConfig(at *field.Path, given *runtime.RawExtension, known any, strict bool, found *problems) *runtime.RawExtension {
	if given == nil {
		return nil
	}
	var settings map[string]any
	if len(given.Raw) > maxConfigBytes || utiljson.Unmarshal(given.Raw, &settings) != nil {
		found.add(at, "must be a map of at most %d KiB; shorten it", maxConfigBytes>>10)
		return nil
	}
	// As YAML, each level of nesting lengthens all the lines within it.
	if _, err := yamllimit.Settings.Check(given.Raw); err != nil {
		found.add(at, "%v", err)
		return nil
	}
	delete(settings, "apiVersion")
	delete(settings, "kind")
	dropNulls(settings)
	canonical, err := json.Marshal(settings)
	var unknown []error
	if err == nil {
		unknown, err = sigsjson.UnmarshalStrict(canonical, known)
	}
	if err == nil && strict && len(unknown) > 0 {
		err = unknown[0]
	}
	if err != nil {
		found.add(at, "%v; see the program's configuration reference", err)
	}
	if len(settings) == 0 {
		return nil
	}
	return &runtime.RawExtension{Raw: canonical}
}

// dropNulls removes what a status patch would, so that the stored spec equals the accepted one.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, inner any) bool { dropNulls(inner); return inner == nil })
	case []any:
		for _, inner := range value {
			dropNulls(inner)
		}
	}
}

// balanced looks at whole words only, as CoreDNS does, so that {placeholders} and comments do not count.
func balanced(corefile string) bool {
	depth := 0
	for line := range strings.Lines(corefile) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			switch word {
			case "{":
				depth++
			case "}":
				if depth--; depth < 0 {
					return false
				}
			}
		}
	}
	return depth == 0
}

// plainText drops a byte order mark and carriage returns.
func plainText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\ufeff", ""), "\r", "")
}
