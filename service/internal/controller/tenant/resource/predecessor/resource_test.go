package predecessor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/placement"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Records: w.Records})
	w.Must(err)
	return r
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[bool]{
		"running tenant": {Reason: "There is nothing to undo.", Given: func(w *tt.World) { w.Running(); w.Terminating() }},
	})
}

func observe(w *tt.World, _ tt.Pass) bool {
	return meta.FindStatusCondition(w.Tenant.Status.Conditions, v1alpha1.ConditionPredecessorKept) != nil
}

func TestEnsureCreated(t *testing.T) {
	after := func(kept placement.Kept) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Keep(kept)
			w.Tenant.Status.ID = "newer"
		}
	}
	deleted := placement.Kept{Cause: v1alpha1.KeptDeleted, Since: metav1.NewTime(tt.Now), Until: new(metav1.NewTime(tt.Now.AddDate(0, 0, 7)))}
	told := tt.Result{Conditions: tt.Conditions{"PredecessorKept": "True Kept"}}
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[bool]{
		"after a deleted tenant": {
			Reason: "The status says until when it can come back, and how.",
			Given:  after(deleted),
			Want:   told,
			State:  true,
			Says:   []string{"until 2026-01-08T12:00:00Z", "you can", "berth undelete demo -n team --id " + tt.ID + " --replace"},
		},
		"in a namespace that was made anew": {
			Reason: "That takes other rights.",
			Given: func(w *tt.World) {
				after(deleted)(w)
				w.Put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", UID: "new"}})
			},
			Want:  told,
			State: true,
			Says:  []string{"the platform's admin can"},
		},
		"after a restore": {Reason: "Replaced data is no other tenant.", Given: after(placement.Kept{Cause: v1alpha1.KeptReplaced})},
		"once it is purged": {
			Reason: "The condition goes.",
			Given: func(w *tt.World) {
				after(placement.Kept{Cause: v1alpha1.KeptDeleted, Action: v1alpha1.ActionPurge})(w)
				w.Hold(v1alpha1.ConditionPredecessorKept)
			},
		},
	})
}
