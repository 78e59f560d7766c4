package observe

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func deleted(w *rt.World) rt.Method { return build(w).EnsureDeleted }

func look(cc *controllercontext.Context) (found []string) {
	for name, is := range map[string]bool{"delayed": cc.Delayed, "held": cc.Held(), "orphaned": cc.Orphaned, "unreadable": cc.Unreadable} {
		if is {
			found = append(found, name)
		}
	}
	if status := cc.Object.Status; status.Phase != "" {
		found = append(found, string(status.Phase)+" "+status.DataStore.Prefix)
	}
	return found
}

func heldByAnother(w *rt.World) {
	w.EditKeyring(func(record *tenantrecord.Record) {
		record.Hold = &restorehold.Hold{Name: "earlier", UID: "uid-earlier"}
	})
}

func damageKeyring(w *rt.World) {
	rt.Edit(w, rt.BerthNamespace, w.Records.Secret(rt.Blue).Name, func(s *corev1.Secret) { s.Data["tenant.json"] = nil })
}

func TestEnsureCreated(t *testing.T) {
	rt.Run(t, created, look, map[string]rt.Case{
		"a new restore goes on": {},
		"a name is taken as it was meant": {
			Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying); w.Restore.Spec.ClusterName = " Blue\n" },
			Want:  rt.Result{Found: rt.Lines("held", "Running /b/2")},
		},
		"no tenant can have a name with a space": {
			Given: func(w *rt.World) { w.Restore.Spec.ClusterName = "b lue" },
			Want:  rt.Result{Error: "invalid ValidationFailed"}, Says: []string{"spec.clusterName"},
		},
		"a retry waits for its time": {
			Given: func(w *rt.World) { w.Restore.Status.RetryAt = &metav1.Time{Time: rt.Now.Add(time.Second)} },
			Want:  rt.Result{Found: rt.Lines("delayed")},
		},
		"a forged placement is put right": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreCopying)
				w.Restore.Status.DataStore.Prefix = "/g/1"
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreCopying, Found: rt.Lines("held", "Running /b/2")},
		},
		"a status cannot skip the copy": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreCopying)
				w.Restore.Status.Step = v1alpha1.RestoreStarting
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreStopping, Found: rt.Lines("held", "Running /b/2")},
		},
		"a switch whose answer was lost is not a failure": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreStarting)
				w.Restore.Status.Phase, w.Restore.Status.Step = v1alpha1.TaskFailed, v1alpha1.RestoreCopying
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreStarting, Found: rt.Lines("held", "Running /b/2")},
		},
		"a failure before the switch is final": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreCopying)
				w.Restore.Status.Phase = v1alpha1.TaskFailed
			},
			Want: rt.Result{Found: rt.Lines("held", "Failed /b/2")},
		},
		"a hold whose restore exists is its own":   {Given: func(w *rt.World) { heldByAnother(w); w.Put(rt.NewRestore("earlier")) }},
		"a hold whose restore is gone is orphaned": {Given: heldByAnother, Want: rt.Result{Found: rt.Lines("orphaned")}},
		"a namesake does not inherit a hold": {
			Given: func(w *rt.World) { heldByAnother(w); w.Restore.Name = "earlier" },
			Want:  rt.Result{Found: rt.Lines("orphaned")},
		},
		"a damaged keyring is not taken for none": {Given: damageKeyring, Want: rt.Result{Error: "invalid KeysMissing"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	rt.Run(t, deleted, look, map[string]rt.Case{
		"deletion does not wait for a retry":     {Given: func(w *rt.World) { w.Restore.Status.RetryAt = &metav1.Time{Time: rt.Now.Add(time.Hour)} }},
		"a damaged keyring holds up no deletion": {Given: damageKeyring, Want: rt.Result{Found: rt.Lines("unreadable")}},
	})
}
