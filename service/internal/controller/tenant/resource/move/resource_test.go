package move

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/storechoice"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

type state struct {
	Store, MovingTo, Moving string
	Tries                   int
}

func edit(w *tt.World, change func(*tenantrecord.Record)) {
	record := w.Context().Record
	change(record)
	w.Must(w.Records.Save(w.T.Context(), record))
}

// asked is a tenant that has run, and names the store "other".
func asked(w *tt.World, changes ...func(*v1alpha1.DataStore)) {
	w.Running()
	edit(w, func(r *tenantrecord.Record) { r.Version = tt.Version })
	other := tt.DataStore("other", metav1.ConditionTrue)
	for _, change := range changes {
		change(other)
	}
	w.Put(other)
	w.Tenant.Spec.DataStore.Name = "other"
}

func cutOff(w *tt.World, moved bool) {
	asked(w)
	edit(w, func(r *tenantrecord.Record) { r.MovingTo = "other" })
	w.Store.Moves.Moved = moved
}

func drained(w *tt.World, named string) {
	asked(w)
	own := tt.DataStore(tt.StoreName, metav1.ConditionTrue)
	own.Spec.Drain, w.Tenant.Spec.DataStore.Name = true, named
	w.Put(own)
}

// TestWhereTheTenantEnds runs four passes, which is more than any case needs.
func TestWhereTheTenantEnds(t *testing.T) {
	moved, refused := state{Store: "other", Moving: "False Moved", Tries: 1}, state{Store: tt.StoreName, Moving: "False ValidationFailed"}
	for name, c := range map[string]struct {
		given func(*tt.World)
		want  state
		says  string
	}{
		"nothing asked":      {(*tt.World).Running, state{Store: tt.StoreName}, ""},
		"another store":      {func(w *tt.World) { asked(w) }, moved, "is in DataStore other"},
		"a drained store":    {func(w *tt.World) { drained(w, "") }, moved, ""},
		"named, but drained": {func(w *tt.World) { drained(w, tt.StoreName) }, state{Store: tt.StoreName}, ""},
		"no such store":      {func(w *tt.World) { asked(w); w.Tenant.Spec.DataStore.Name = "typo" }, refused, "there is no DataStore typo"},
		"a closed store":     {func(w *tt.World) { asked(w, func(s *v1alpha1.DataStore) { s.Spec.Unschedulable = true }) }, refused, "is unschedulable"},
		"no room": {func(w *tt.World) {
			size := resource.MustParse("100Mi")
			asked(w, func(s *v1alpha1.DataStore) { s.Status.Limit, s.Status.SizeInUse = &size, &size })
			w.Tenant.Status.Usage.Used = &size
		}, refused, "too little room"},
		"kept data there": {func(w *tt.World) {
			asked(w)
			old := w.Context().Record
			old.DataStore = "other"
			_, err := w.Records.Keep(t.Context(), old, placement.Kept{Cause: v1alpha1.KeptReplaced})
			w.Must(err)
		}, refused, "from before a restore"},
		"pods of 0.2.0": {func(w *tt.World) { asked(w); w.Put(w.KeyringOf020()) }, state{Store: tt.StoreName, Moving: "True Pending"}, "behind the proxy"},
		"a try that fails waits before the next": {
			func(w *tt.World) { asked(w); w.Store.Moves.Failure = errors.New("simulated") },
			state{Store: tt.StoreName, Moving: "True MoveFailed", Tries: 1}, "simulated. The tenant is still in default",
		},
		"a refused request is taken back": {func(w *tt.World) {
			w.Running()
			meta.SetStatusCondition(&w.Tenant.Status.Conditions, metav1.Condition{
				Type: v1alpha1.ConditionMoving, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonValidationFailed,
			})
		}, state{Store: tt.StoreName}, ""},
		"cut off before the handover": {func(w *tt.World) { cutOff(w, false) }, moved, ""},
		"cut off, and no longer wanted": {
			func(w *tt.World) { cutOff(w, false); w.Tenant.Spec.DataStore.Name = "" }, state{Store: tt.StoreName, Moving: "False Moved"}, "",
		},
		"cut off, and wanted elsewhere": {func(w *tt.World) {
			cutOff(w, false)
			w.Put(tt.DataStore("third", metav1.ConditionTrue))
			w.Tenant.Spec.DataStore.Name = "third"
		}, state{Store: "third", Moving: "False Moved", Tries: 1}, ""},
		"cut off after the handover, and no longer wanted": {
			func(w *tt.World) { cutOff(w, true); w.Tenant.Spec.DataStore.Name = "" }, state{Store: "other", Moving: "False Moved"}, "",
		},
		"no store can tell": {
			func(w *tt.World) { cutOff(w, true); w.Store.Down = true }, state{Store: tt.StoreName, MovingTo: "other", Moving: "True DataStoreUnavailable"}, "",
		},
		"deleted after the handover":  {func(w *tt.World) { cutOff(w, true); w.Terminating() }, state{Store: "other"}, ""},
		"deleted before the handover": {func(w *tt.World) { cutOff(w, false); w.Terminating() }, state{Store: tt.StoreName}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			c.given(w)
			record, moving := passes(w)
			got := state{record.DataStore, record.MovingTo, strings.TrimPrefix(fmt.Sprint(moving.Status, " ", moving.Reason), "Unknown "), w.Store.Moves.Tries}
			testenv.Equal(t, "state", c.want, got)
			testenv.Says(t, moving.Message, c.says)
		})
	}
}

func passes(w *tt.World) (*tenantrecord.Record, metav1.Condition) {
	r, err := New(Config{Records: w.Records, Stores: w.Store, Chooser: storechoice.New(w.Records), Jobs: &jobstest.Inline[error]{}})
	w.Must(err)
	// The simulated cluster has one object for every store.
	w.Adjust = func(cc *controllercontext.Context) {
		cc.DataStore.Spec.Drain = cc.DataStore.Spec.Drain && cc.Record.DataStore == tt.StoreName
	}
	for range 4 {
		if w.Tenant.DeletionTimestamp != nil {
			w.Call(r.EnsureDeleted)
		} else {
			w.Call(r.EnsureCreated)
		}
	}
	return w.Context().Record, tenantstate.Condition(w.Tenant, v1alpha1.ConditionMoving)
}

func TestKeptDataMovesAlong(t *testing.T) {
	w := tt.NewWorld(t)
	asked(w)
	w.Keep(placement.Kept{Cause: v1alpha1.KeptReplaced})
	record, _ := passes(w)
	aside, err := w.Records.Aside(t.Context(), record.Tenant())
	w.Must(err)
	testenv.Equal(t, "stores", []string{"other", "other"}, []string{record.DataStore, aside[0].DataStore})
}
