//go:build apiserver

package tenantapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/owned"
)

func (r *rig) clusterRole() Object {
	return fromYAML("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}}", r.name)
}

func (r *rig) serviceAccount() Object {
	return fromYAML("{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: %s}}", r.name)
}

func (r *rig) claim() Object {
	return fromYAML(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: default, name: %s},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, r.name)
}

func (r *rig) workload(kind string) Object {
	return fromYAML(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: default, name: %s}, spec: {selector: {matchLabels: {app: %[2]s}},
		template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: a, image: a}]}}}}`, kind, r.name)
}

// create makes objects as the tenant's admin. One of a new kind may have to wait for its CRD.
func (r *rig) create(objects ...Object) {
	r.t.Helper()
	for _, object := range objects {
		eventually(r.t, func() error { return admin.Create(r.t.Context(), object.DeepCopy()) })
	}
}

// ownedBy gives an object a live one as its owner.
func (r *rig) ownedBy(object, owner Object) Object {
	object.SetOwnerReferences([]metav1.OwnerReference{
		{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: r.live(owner).GetUID()},
	})
	return object
}

func TestAPIObjectsThatWereFoundAreNeverPruned(t *testing.T) {
	r := newRig(t)
	// The ServiceAccount has no field that would show who made it.
	found := []Object{r.widgetDefinition(), namespace(r.name), r.configMap("a"), r.serviceAccount()}
	r.create(append(found, r.widget())...)
	r.converge(r.set(found...))
	r.restart()
	expect(t, Outcome{}, r.converge(Set{Name: r.name, AllowPrune: []string{pruneName(found[0]), pruneName(found[1])}}))
	expect(t, []bool{true, true, true, true, true}, r.exist(append(found, r.widget())...))
	for _, object := range found {
		expect(t, "", r.live(object).GetLabels()[setLabel]+r.live(object).GetAnnotations()[apply.DigestAnnotation])
	}
}

func TestAPIBuiltinSetPrunesNothingThatItFound(t *testing.T) {
	r := newRig(t)
	r.create(r.workload("Deployment"))
	r.converge(Set{Name: r.name, Builtin: true, Objects: []Object{r.workload("Deployment"), r.configMap("a")}})
	r.converge(Set{Name: r.name, Builtin: true})
	expect(t, []bool{true, false}, r.exist(r.workload("Deployment"), r.configMap("a")))
}

func TestAPIObjectThatTheAdminMadeAnewIsNotPruned(t *testing.T) {
	r := newRig(t)
	r.converge(r.set(r.configMap("a")))
	r.restart()
	replacement := r.configMap("a")
	replacement.SetLabels(r.live(replacement).GetLabels())
	succeed(t, admin.Delete(t.Context(), replacement.DeepCopy()))
	r.create(replacement)
	expect(t, Outcome{MakerUnknown: pruneName(replacement)}, r.converge(r.set()))
	expect(t, []bool{true}, r.exist(replacement))
}

func TestAPIDataIsPrunedOnlyByName(t *testing.T) {
	r := newRig(t)
	volume := fromYAML(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
		spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: a}}}`, r.name)
	holders := []Object{r.widgetDefinition(), namespace(r.name), volume, r.claim()}
	var names []string
	for _, object := range holders {
		names = append(names, pruneName(object))
	}
	r.converge(r.set(append(holders, r.configMap("a"))...))
	r.create(r.widget())
	expect(t, Outcome{HoldData: strings.Join(names, ", ")}, r.converge(r.set()))
	expect(t, []bool{true, true, true, true, true, false}, r.exist(append(holders, r.widget(), r.configMap("a"))...))

	settled := r.settle()
	current := r.sessions.session(blue)
	current.mutex.Lock()
	current.appliers[r.name].wake()
	current.mutex.Unlock()
	expect(t, settled, r.settle())

	r.restart()
	expect(t, Outcome{HoldData: names[1] + ", " + names[2]}, r.converge(Set{Name: r.name, AllowPrune: []string{strings.ToLower(names[0]), names[3]}}))
	expect(t, []bool{false, true, true, false}, r.exist(holders...))
}

func TestAPIOwnerOfAClaimIsPrunedOnlyByName(t *testing.T) {
	r := newRig(t)
	database, statefulSet := r.configMap("database"), r.workload("StatefulSet")
	r.converge(r.set(database, statefulSet))
	succeed(t, admin.Update(t.Context(), r.ownedBy(Object{Unstructured: r.live(statefulSet)}, database).Unstructured))
	r.create(r.ownedBy(r.claim(), statefulSet))
	expect(t, pruneName(database)+", "+pruneName(statefulSet), r.converge(r.set()).HoldData)
	r.converge(Set{Name: r.name, AllowPrune: []string{pruneName(statefulSet)}})
	expect(t, []bool{true, false}, r.exist(database, statefulSet))
}

func TestAPINamedObjectStaysWhileTheSetUsesIt(t *testing.T) {
	r := newRig(t)
	content, allowed := r.configMap("a"), []string{pruneName(r.widgetDefinition()), pruneName(namespace(r.name))}
	content.SetNamespace(r.name)
	r.converge(r.set(r.widgetDefinition(), namespace(r.name), r.widget(), content))
	r.converge(Set{Name: r.name, Objects: []Object{r.widget(), content}, AllowPrune: allowed})
	expect(t, []bool{true, true}, r.exist(r.widgetDefinition(), namespace(r.name)))
	r.converge(Set{Name: r.name, AllowPrune: allowed})
	expect(t, []bool{false, false}, r.exist(r.widgetDefinition(), namespace(r.name)))
}

// applyAsVersion1 makes the requests that Berth 0.2.0 made for a set.
func (r *rig) applyAsVersion1(note string, objects ...Object) {
	r.t.Helper()
	var entries []string
	for _, o := range objects {
		entries = append(entries, fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"namespace":%q,"name":%q}`, o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()))
	}
	holder := fromYAML("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: berth-%s}}", r.name)
	holder.Object["data"] = map[string]any{"objects.v1.json": "[" + strings.Join(entries, ",") + "]"}
	for _, object := range append([]Object{holder}, objects...) {
		marked := object.DeepCopy()
		marked.SetLabels(map[string]string{"berth.dev/set": r.name})
		marked.SetAnnotations(map[string]string{"berth.dev/applied": note})
		succeed(r.t, admin.Apply(r.t.Context(), client.ApplyConfigurationFromUnstructured(marked), client.FieldOwner(owned.Manager), client.ForceOwnership))
	}
}

func TestAPIInventoryOfVersion1Opens(t *testing.T) {
	// Of an object that Berth made and later changed, only the addons' kinds show the maker.
	for builtin, changedStays := range map[bool]bool{false: true, true: false} {
		t.Run(fmt.Sprint("builtin=", builtin), func(t *testing.T) {
			r := newRig(t)
			found, bare, changed, made, kept := r.configMap("found"), r.serviceAccount(), r.configMap("changed"), r.configMap("made"), r.configMap("kept")
			r.create(found, bare)
			r.applyAsVersion1("first", changed)
			time.Sleep(1100 * time.Millisecond) // The API server records whole seconds.
			r.applyAsVersion1("second", found, bare, changed, made, kept)

			unknown := r.converge(Set{Name: r.name, Builtin: builtin, Objects: []Object{kept}}).MakerUnknown
			expect(t, []bool{true, true, changedStays, false, true}, r.exist(found, bare, changed, made, kept))
			expect(t, changedStays, strings.Contains(unknown, pruneName(changed)))
			expect(t, true, strings.HasSuffix(unknown, pruneName(found)+", "+pruneName(bare)))

			data := r.live(inventoryEntry(r.name).object()).Object["data"].(map[string]any)
			var entries []entry
			succeed(t, json.Unmarshal([]byte(data[inventoryKey].(string)), &entries))
			expect(t, 1, len(data))
			expect(t, madeByBerth, entries[len(entries)-1].Maker)

			r.restart()
			r.edit(found, `{"metadata": {"labels": null}}`)
			expect(t, false, strings.Contains(r.converge(Set{Name: r.name, Builtin: builtin}).MakerUnknown, pruneName(found)))
			expect(t, []bool{true, false}, r.exist(found, kept))
		})
	}
}
