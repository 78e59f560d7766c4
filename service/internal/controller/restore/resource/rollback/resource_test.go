package rollback

import (
	"context"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Records: w.Records, Stores: w.Stores, Readings: w.Readings, Copies: w.Copies})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func deleted(w *rt.World) rt.Method {
	rt.Deleting(w.Restore)
	return build(w).EnsureDeleted
}

func leftIn(cc *controllercontext.Context) []string { return strings.Fields(cc.Object.Status.LeftIn) }

func copying(w *rt.World, target v1alpha1.Placement) {
	w.Hold(target, v1alpha1.RestoreCopying)
	w.Fill(rt.Blue, target, "half")
}

func failed(w *rt.World, target v1alpha1.Placement) {
	copying(w, target)
	w.Restore.Status.Phase, w.Restore.Status.FinishedAt = v1alpha1.TaskFailed, &metav1.Time{Time: rt.Now}
}

// making leaves of Blue only what a restore that makes it has staged in the store "other".
func making(w *rt.World) {
	w.Must(w.Pool["home"].Erase(context.Background(), rt.Blue))
	w.Remove(w.Tenant())
	w.EditKeyring(func(record *tenantrecord.Record) {
		record.DataStore, record.Prefix, record.Hold.Made, record.Hold.Previous = rt.Away.Name, rt.Away.Prefix, true, v1alpha1.Placement{}
	})
}

const (
	holdBeside = "- hold undo [home/b/1] to [home/b/2]"
	holdAway   = "- hold undo [home/b/1] to [other/b/2]"
)

var goneFromOther = rt.Lines("- other /b/2/a=half", "- other admits b", "- other records team/blue as b")

func TestEnsureCreated(t *testing.T) {
	rt.Run(t, created, leftIn, map[string]rt.Case{
		"a running restore is left alone": {Given: func(w *rt.World) { copying(w, rt.Beside) }},
		"a failure leaves the old data": {
			Given: func(w *rt.World) { failed(w, rt.Beside) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half")},
		},
		"a failed move leaves nothing in the other store": {
			Given: func(w *rt.World) { failed(w, rt.Away) },
			Want:  rt.Result{Changes: append(rt.Lines(holdAway), goneFromOther...)},
		},
		"a store that had lost the data does not pass for one that has it": {
			Given: func(w *rt.World) { w.AddStore("home", 1); failed(w, rt.Beside) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half", "- home admits b", "- home records team/blue as b")},
		},
		"a retained tenant loses its user again": {
			Given: func(w *rt.World) { w.Retain(); failed(w, rt.Beside) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half", "- home admits b")},
		},
		"a tenant that was being made goes": {
			Given: func(w *rt.World) { failed(w, rt.Away); making(w) },
			Want:  rt.Result{Changes: append(rt.Lines("- hold undo [] to [other/b/2] made", "- keyring other/b/2 v1.35.0 of b"), goneFromOther...)},
		},
		"a store that is down is tried again": {
			Given: func(w *rt.World) { failed(w, rt.Away); w.Pool["other"].Down = true },
			Want:  rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"a store that stays down does not keep the tenant stopped": {
			Given: func(w *rt.World) {
				failed(w, rt.Away)
				w.Pool["other"].Down, w.Now = true, rt.Now.Add(controllercontext.EraseTimeout)
			},
			Want: rt.Result{Changes: rt.Lines(holdAway), Found: rt.Lines("other")},
		},
		"with no tenant to start, the store is waited for": {
			Given: func(w *rt.World) {
				failed(w, rt.Away)
				making(w)
				w.Pool["other"].Down, w.Now = true, rt.Now.Add(time.Hour)
			},
			Want: rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"a full store still deletes": {
			Given: func(w *rt.World) { failed(w, rt.Beside); w.Unready("home", v1alpha1.ReasonStoreFull) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half")},
		},
		"a tenant that is deleted in a move leaves nothing in the other store": {
			Given: func(w *rt.World) { copying(w, rt.Away); w.Erase() },
			Want:  rt.Result{Error: "invalid TenantNotFound", Changes: goneFromOther},
		},
		"a tenant that is deleted after the switch keeps its data in both stores": {
			Given: func(w *rt.World) {
				w.Hold(rt.Away, v1alpha1.RestoreStarting)
				w.Fill(rt.Blue, rt.Away, "whole")
				w.Delete()
			},
			Want: rt.Result{Error: "invalid TenantNotFound"},
		},
		"also if the status is a write behind": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreStarting)
				w.Fill(rt.Blue, rt.Beside, "whole")
				w.Delete()
				w.Restore.Status.Step = v1alpha1.RestoreCopying
			},
			Want: rt.Result{Error: "invalid TenantNotFound"},
		},
		"a tenant that is deleted in the copy loses only the copy": {
			Given: func(w *rt.World) { copying(w, rt.Beside); w.Delete() },
			Want:  rt.Result{Error: "invalid TenantNotFound", Changes: rt.Lines("- home /b/2/a=half")},
		},
		"data that stays in use is no longer listed as replaced": {
			Given: func(w *rt.World) { failed(w, rt.Beside); w.Replaced(rt.Home, w.Restore.UID) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half", "- kept home/b/1 v1.35.0 Replaced")},
		},
		"a tenant that has lost only its keyring keeps its data": {
			Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStarting); w.LoseKeyring() },
			Want:  rt.Result{Error: "invalid TenantNotFound"},
		},
		"a forged status erases no other tenant": {
			Given: func(w *rt.World) {
				w.Restore.Status.Step, w.Restore.Status.DataStore = v1alpha1.RestoreCopying, v1alpha1.Placement{Name: "home", Prefix: "/g/1"}
			},
			Want: rt.Result{Error: "invalid TenantNotFound"},
		},
		"a forged status does not erase the data in use": {
			Given: func(w *rt.World) {
				w.Restore.Status.Step, w.Restore.Status.DataStore = v1alpha1.RestoreCopying, rt.Home
			},
			Want: rt.Result{Error: "invalid TenantNotFound"},
		},
		"an orphan's work is undone first": {
			Given: func(w *rt.World) {
				copying(w, rt.Beside)
				w.Restore, w.Adjust = rt.NewRestore("next"), func(cc *controllercontext.Context) { cc.Orphaned = true }
			},
			Want: rt.Result{Error: "waiting Pending", Changes: rt.Lines(holdBeside, "- home /b/2/a=half")}, Says: []string{"TenantRestore undo"},
		},
		"an orphan that has switched keeps its data": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreStarting)
				w.Restore, w.Adjust = rt.NewRestore("next"), func(cc *controllercontext.Context) { cc.Orphaned = true }
			},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	rt.Run(t, deleted, leftIn, map[string]rt.Case{
		"a restore that never ran changes nothing": {},
		"a copy is erased": {
			Given: func(w *rt.World) { copying(w, rt.Beside) },
			Want:  rt.Result{Changes: rt.Lines(holdBeside, "- home /b/2/a=half")},
		},
		"a switch is not taken back": {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStarting); w.Fill(rt.Blue, rt.Beside, "whole") }},
		"a tenant that does not exist yet goes, also after the switch": {
			Given: func(w *rt.World) {
				w.Hold(rt.Away, v1alpha1.RestoreStarting)
				w.Fill(rt.Blue, rt.Away, "half")
				making(w)
			},
			Want: rt.Result{Changes: append(rt.Lines("- hold undo [] to [other/b/2] made switched", "- keyring other/b/2 v1.35.0 of b"), goneFromOther...)},
		},
		"the deletion of both restore and tenant leaves nothing": {
			Given: func(w *rt.World) { copying(w, rt.Away); w.Erase() },
			Want:  rt.Result{Changes: goneFromOther},
		},
		"deletion ends though the store stays down": {
			Given: func(w *rt.World) {
				copying(w, rt.Away)
				w.Pool["other"].Down, w.Now = true, rt.Now.Add(controllercontext.EraseTimeout)
			},
			Want: rt.Result{Changes: rt.Lines(holdAway), Found: rt.Lines("other")},
		},
		"a DataStore that is gone is not waited for": {
			Given: func(w *rt.World) {
				copying(w, rt.Away)
				w.Remove(&v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "other"}})
			},
			Want: rt.Result{Changes: rt.Lines(holdAway)},
		},
	})
}

// busy is a copy that has yet to return.
type busy struct{ jobs.Jobs[struct{}] }

func (busy) Stop(types.NamespacedName) bool { return false }

func TestNothingIsErasedUnderARunningCopy(t *testing.T) {
	rt.Run(t, func(w *rt.World) rt.Method {
		r := build(w)
		r.config.Copies = busy{}
		return func(ctx context.Context, cc *controllercontext.Context) error {
			if cc.Object.DeletionTimestamp != nil {
				return r.EnsureDeleted(ctx, cc)
			}
			return r.EnsureCreated(ctx, cc)
		}
	}, nil, map[string]rt.Case{
		"failed":  {Given: func(w *rt.World) { failed(w, rt.Away) }},
		"lost":    {Given: func(w *rt.World) { copying(w, rt.Away); w.Erase() }, Want: rt.Result{Error: "waiting Running"}},
		"deleted": {Given: func(w *rt.World) { copying(w, rt.Away); rt.Deleting(w.Restore) }, Want: rt.Result{Error: "waiting Running"}},
	})
}
