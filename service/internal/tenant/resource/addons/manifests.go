package addons

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenantclient"
)

// maxObjects keeps the inventory within one ConfigMap.
const maxObjects = 1000

// readManifests returns every object that could be read, and the first fault. With one, the set is incomplete.
func (r *Resource) readManifests(ctx context.Context, cc *controllercontext.Context, reserved sets.Set[string]) (tenantclient.Set, error) {
	set, origins := tenantclient.Set{Name: "manifests"}, map[string]string{}
	var first error
	fail := func(err error) {
		if err != nil && first == nil {
			set.Incomplete, first = true, chain.Invalid(v1alpha1.ReasonManifestFailed, "%w", err)
		}
	}
	for _, source := range cc.Spec.Addons.Manifests {
		files, err := cc.ReadSource(ctx, r.config.Live, source.SecretName, source.ConfigMapName)
		if failed := chain.Classify(err); failed != nil && failed.Class == chain.ClassTransient {
			return set, err
		}
		fail(err)
		for _, file := range slices.Sorted(maps.Keys(files)) {
			origin := "ConfigMap " + source.ConfigMapName
			if source.SecretName != "" {
				origin = "Secret " + source.SecretName
			}
			objects, err := parse(origin+", key "+file, files[file], source.SecretName != "")
			fail(err)
			for _, object := range objects {
				switch identity := object.Identity(); {
				case reserved.Has(identity) || isInventory(object):
					fail(fmt.Errorf("%s is an object that Berth keeps; remove it, or turn that addon off", object))
				case origins[identity] != "":
					fail(fmt.Errorf("%s is also in %s; remove one of them", object, origins[identity]))
				default:
					origins[identity], set.Objects = object.Origin, append(set.Objects, object)
				}
			}
			if len(set.Objects) > maxObjects {
				set.Objects, first = nil, nil
				fail(errTooMany)
				return set, first
			}
		}
	}
	return set, first
}

var errTooMany = fmt.Errorf("the manifests hold more than %d objects; install some by other means", maxObjects)

func isInventory(object tenantclient.Object) bool {
	return object.GetKind() == "ConfigMap" && object.GetNamespace() == metav1.NamespaceSystem &&
		slices.Contains([]string{"berth-bootstrap", "berth-addons", "berth-manifests"}, object.GetName())
}
