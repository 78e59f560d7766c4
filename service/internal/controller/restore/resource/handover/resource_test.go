package handover

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records, Stores: w.Stores})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func deleted(w *rt.World) rt.Method {
	rt.Deleting(w.Restore)
	return build(w).EnsureDeleted
}

func leftIn(cc *controllercontext.Context) []string { return strings.Fields(cc.Object.Status.LeftIn) }

func switched(w *rt.World, target v1alpha1.Placement) {
	w.Hold(target, v1alpha1.RestoreStarting)
	w.Fill(rt.Blue, target, "then")
}

func absent(w *rt.World) {
	w.Retain()
	switched(w, rt.Beside)
	w.EditKeyring(func(record *tenantrecord.Record) { record.Hold.Spec = &v1alpha1.TenantClusterSpec{Version: "v1.34.3"} })
}

const (
	holdBeside = "- hold undo [home/b/1] to [home/b/2] switched"
	holdAway   = "- hold undo [home/b/1] to [other/b/2] switched"
)

var (
	moved      = rt.Lines(holdAway, "- home admits b", "- tenant v1.35.0 home", "+ tenant v1.35.0 other")
	leftBehind = rt.Lines(holdAway, "- tenant v1.35.0 home", "+ tenant v1.35.0 other")
)

func TestEnsureCreated(t *testing.T) {
	rt.Run(t, created, leftIn, map[string]rt.Case{
		"nothing is erased before the switch":               {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying) }},
		"the old generation stays":                          {Given: func(w *rt.World) { switched(w, rt.Beside) }, Want: rt.Result{Changes: rt.Lines(holdBeside)}},
		"a move leaves the old store, and the spec follows": {Given: func(w *rt.World) { switched(w, rt.Away) }, Want: rt.Result{Changes: moved}},
		"a second name of one etcd keeps the user": {
			Given: func(w *rt.World) { w.Pool["other"] = w.Pool["home"]; switched(w, rt.Away) },
			Want:  rt.Result{Changes: rt.Lines(holdAway, "- tenant v1.35.0 home", "+ tenant v1.35.0 other")},
		},
		"an old store that is down is tried again": {
			Given: func(w *rt.World) { switched(w, rt.Away); w.Pool["home"].Down = true }, Want: rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"an old store that stays down is recorded": {
			Given: func(w *rt.World) {
				switched(w, rt.Away)
				w.Pool["home"].Down, w.Restore.Status.Failures = true, leaveRetries
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreStarting, Found: rt.Lines("home")},
		},
		"and then holds nothing up": {
			Given: func(w *rt.World) { switched(w, rt.Away); w.Pool["home"].Down, w.Restore.Status.LeftIn = true, "home" },
			Want:  rt.Result{Changes: leftBehind, Found: rt.Lines("home")},
		},
		"the hold stays while the new store is down": {
			Given: func(w *rt.World) { switched(w, rt.Away); w.Pool["other"].Down = true }, Want: rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"an absent tenant is created": {Given: absent, Want: rt.Result{Changes: rt.Lines(holdBeside+" spec", "+ tenant v1.34.3")}},
		"the hold keeps the spec while it is refused": {
			Given: func(w *rt.World) {
				absent(w)
				w.RefuseAll("create TenantCluster", apierrors.NewForbidden(schema.GroupResource{}, "blue", errors.New("exceeded quota")))
			},
			Want: rt.Result{Error: "invalid ValidationFailed"}, Says: []string{"apply it yourself"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	rt.Run(t, deleted, leftIn, map[string]rt.Case{
		"a restore that never ran changes nothing": {},
		"a move is finished":                       {Given: func(w *rt.World) { switched(w, rt.Away) }, Want: rt.Result{Changes: moved}},
		"no tenant is created":                     {Given: absent, Want: rt.Result{Changes: rt.Lines(holdBeside + " spec")}},
		"a store that is down is tried again": {
			Given: func(w *rt.World) { switched(w, rt.Away); w.Pool["home"].Down = true },
			Want:  rt.Result{Error: "transient DataStoreUnavailable", Changes: leftBehind[1:]},
		},
		"deletion ends though the stores stay down": {
			Given: func(w *rt.World) {
				switched(w, rt.Away)
				w.Pool["home"].Down, w.Pool["other"].Down, w.Now = true, true, rt.Now.Add(controllercontext.EraseTimeout)
			},
			Want: rt.Result{Changes: leftBehind},
		},
	})
}

// Cluster API's control plane would otherwise put the old store's name back, which the tenant must refuse.
func TestOwningControlPlaneFollowsAMove(t *testing.T) {
	plane := &controlplanev1.BerthControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: rt.Namespace, Name: "plane"}}
	var world *rt.World
	named := func(*controllercontext.Context) []string {
		world.Must(world.Objects.Live.Get(t.Context(), client.ObjectKeyFromObject(plane), plane))
		return rt.Lines(plane.Spec.DataStore.Name)
	}
	rt.Run(t, created, named, map[string]rt.Case{"both name the new store": {
		Given: func(w *rt.World) {
			tenant := w.Tenant()
			tenant.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(plane, controlplanev1.GroupVersion.WithKind("BerthControlPlane"))}
			world, plane.Spec.DataStore.Name = w, "home"
			w.Put(tenant)
			w.Put(plane)
			switched(w, rt.Away)
		},
		Want: rt.Result{Changes: moved, Found: rt.Lines("other")},
	}})
}
