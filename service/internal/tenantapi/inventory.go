package tenantapi

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The key carries the version of the format: a JSON list of entries. Those of version 1 have no UID and no maker.
const (
	inventoryKey   = "objects.v2.json"
	inventoryKeyV1 = "objects.v1.json"
)

// inventory lists every object that a set may have applied. It is kept in a
// ConfigMap of the tenant, so that it travels with the tenant's data. A label
// would not do, since controllers copy labels to objects of their own.
type inventory struct {
	entries []entry
	stored  bool
}

type reference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

type entry struct {
	reference
	// Maker holds only for the object with this UID, and not for a later one of the same name.
	UID   types.UID `json:"uid,omitempty"`
	Maker maker     `json:"maker,omitempty"`
	Run   *run      `json:"run,omitempty"`
}

func referenceTo(o Object) reference {
	return reference{o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()}
}

func (r reference) object() Object {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(r.APIVersion)
	object.SetKind(r.Kind)
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	return Object{Unstructured: object}
}

func inventoryEntry(set string) reference {
	return reference{APIVersion: "v1", Kind: "ConfigMap", Namespace: metav1.NamespaceSystem, Name: "berth-" + set}
}

// entry returns an object's, or one that is not kept if it has none.
func (i *inventory) entry(object reference) *entry {
	if at := slices.IndexFunc(i.entries, func(e entry) bool { return e.reference == object }); at >= 0 {
		return &i.entries[at]
	}
	return &entry{}
}

// note says who made an object, and returns that. What was first noted of a UID stands.
func (i *inventory) note(object reference, uid types.UID, evident maker) maker {
	// Manifests often give a cluster-wide object a namespace, so two entries can stand for one object.
	if known := slices.IndexFunc(i.entries, func(e entry) bool { return e.UID == uid && uid != "" }); known >= 0 {
		evident = i.entries[known].Maker
	}
	e := i.entry(object)
	e.UID, e.Maker = uid, evident
	return evident
}

func (i *inventory) forget(object reference) {
	i.entries = slices.DeleteFunc(i.entries, func(e entry) bool { return e.reference == object })
}

// leavers returns the entries of the objects that are no longer in a set.
func (i *inventory) leavers(set Set) []entry {
	wanted := sets.New[string]()
	for _, object := range set.Objects {
		wanted.Insert(object.Identity())
	}
	return slices.DeleteFunc(slices.Clone(i.entries), func(e entry) bool { return wanted.Has(e.object().Identity()) })
}

// record stores the inventory, with an entry for each of the set's objects.
func (a *applier) record(ctx context.Context, set Set) Outcome {
	holder := inventoryEntry(set.Name).object()
	if a.inventory == nil {
		if err := a.load(ctx, holder); err != nil {
			return holder.failure(err)
		}
	}
	known := map[string]entry{}
	for _, e := range a.inventory.entries {
		known[e.object().Identity()] = e
	}
	entries := append([]entry{}, a.inventory.leavers(set)...)
	for _, object := range set.Objects {
		e := known[object.Identity()]
		e.reference = referenceTo(object)
		entries = append(entries, e)
	}
	if len(entries) == 0 && !a.inventory.stored {
		return Outcome{}
	}
	content, err := json.Marshal(entries)
	if err == nil {
		holder.Object["data"] = map[string]any{inventoryKey: string(content)}
		err = a.ensure(ctx, set, holder)
	}
	if err != nil {
		return holder.failure(err)
	}
	a.inventory = &inventory{entries: entries, stored: true}
	return Outcome{}
}

func (a *applier) load(ctx context.Context, holder Object) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	configMaps := a.session.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(holder.GetNamespace())
	live, err := configMaps.Get(ctx, holder.GetName(), metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	a.inventory = &inventory{stored: err == nil}
	if err == nil {
		content, found, _ := unstructured.NestedString(live.Object, "data", inventoryKey)
		if !found {
			content, _, _ = unstructured.NestedString(live.Object, "data", inventoryKeyV1)
		}
		// One that the tenant's admin has damaged prunes nothing.
		if json.Unmarshal([]byte(content), &a.inventory.entries) != nil {
			a.inventory.entries = nil
		}
	}
	return nil
}
