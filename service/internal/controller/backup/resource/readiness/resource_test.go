package readiness

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	bt "berth.dev/berth/service/internal/controller/backup/backuptest"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func newResource(w *bt.World) *Resource {
	r, err := New(Config{Sources: w.Sources, Buckets: w.Buckets})
	w.Must(err)
	return r
}

func destination(_ *bt.World, cc *controllercontext.Context) *v1alpha1.Destination {
	return cc.Destination
}

func tenants(d *v1alpha1.Destination) func(*bt.World) {
	return func(w *bt.World) { w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.Backup.Destination = d }) }
}

func TestEnsureCreated(t *testing.T) {
	waits := func(err string) bt.Result { return bt.Result{Error: err, RequeueAfter: poll} }
	store := func() *v1alpha1.DataStore { return &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "default"}} }

	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w).EnsureCreated }, destination, bt.Cases[*v1alpha1.Destination]{
		"the tenant's destination is the default":   {State: bt.Destination("backups")},
		"the tenant's name may be spelt carelessly": {Given: func(w *bt.World) { w.Backup.Spec.ClusterName = " Demo\n" }, State: bt.Destination("backups")},
		"its own destination comes first":           {Given: func(w *bt.World) { w.Backup.Spec.Destination = bt.Destination("own") }, State: bt.Destination("own")},
		"the tenant's new one counts at once":       {Given: tenants(bt.Destination("new")), State: bt.Destination("new")},
		"a faulty one gives way to the accepted":    {Given: tenants(bt.Destination("no/name")), State: bt.Destination("backups")},
		"a hibernated tenant needs no pods": {
			Given: func(w *bt.World) {
				w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.Hibernated, t.Status.Phase = true, v1alpha1.TenantHibernated })
			},
			State: bt.Destination("backups"),
		},
		"no destination is for the user to fix": {Given: tenants(nil), Want: waits("invalid ValidationFailed"), Says: []string{"spec.backup.destination"}},
		"an unknown tenant is named": {
			Given: func(w *bt.World) { w.Backup.Spec.ClusterName = "absent" }, Want: waits("invalid TenantNotFound"), Says: []string{"team/absent"},
		},
		"another namespace's tenant is unknown": {Given: func(w *bt.World) { w.Backup.Namespace = "other" }, Want: waits("invalid TenantNotFound")},
		"a later tenant of the name is not taken for the one that it met": {
			Given: func(w *bt.World) { w.Backup.Status.TenantID = "earlier" }, Want: waits("invalid TenantNotFound"), Says: []string{"ID earlier"},
		},
		"nor for the one whose schedule made it": {
			Given: func(w *bt.World) { w.Backup.Labels = map[string]string{v1alpha1.TenantIDLabel: "earlier"} }, Want: waits("invalid TenantNotFound"),
		},
		"a missing Secret is named before a wait": {
			Given: func(w *bt.World) {
				w.Hold()
				w.Buckets.OpenErr = chain.Invalid(v1alpha1.ReasonSecretUnusable, "simulated")
			},
			Want: waits("invalid SecretUnusable"),
		},
		"a restore goes first":               {Given: (*bt.World).Hold, Want: waits("waiting Restoring"), Says: []string{"TenantRestore undo"}},
		"lost keys are the user's to fix":    {Given: (*bt.World).LoseKeyring, Want: waits("invalid KeysMissing")},
		"an empty store has nothing to give": {Given: func(w *bt.World) { w.Store.Tenants = nil }, Want: waits("waiting Pending"), Says: []string{"no data yet"}},
		"a new tenant has no keys yet": {
			Given: func(w *bt.World) {
				w.LoseKeyring()
				w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Status = v1alpha1.TenantClusterStatus{} })
			},
			Want: waits("waiting Pending"),
		},
		"no version has run yet": {
			Given: func(w *bt.World) { w.EditKeyring(func(k *tenantrecord.Record) { k.Version = "" }) }, Want: waits("waiting Pending"),
		},
		"a store that fails is tried again": {Given: func(w *bt.World) { w.Store.Down = true }, Want: waits("transient DataStoreUnavailable")},
		"a store that is gone is waited for": {
			Given: func(w *bt.World) { w.Must(w.Direct.Delete(context.Background(), store())) }, Want: waits("waiting DataStoreUnavailable"),
		},
		"a store that is not ready is not asked": {
			Given: func(w *bt.World) {
				w.Store.Down = true
				w.Must(w.Direct.Delete(context.Background(), store()))
				w.Must(w.Direct.Create(context.Background(), store()))
			},
			Want: waits("waiting Provisioning"),
		},
		"a store that is only full is still read": {
			Given: func(w *bt.World) {
				full := store()
				full.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonStoreFull}}
				w.Must(w.Direct.Delete(context.Background(), store()))
				w.Must(w.Direct.Create(context.Background(), full))
			},
			State: bt.Destination("backups"),
		},
		"an old backup polls slowly": {
			Given: func(w *bt.World) { w.Hold(); w.Backup.CreationTimestamp.Time = bt.Now.Add(-time.Hour) },
			Want:  bt.Result{Error: "waiting Restoring", RequeueAfter: 30 * time.Second},
		},
		"a running backup is its job's affair": {Given: func(w *bt.World) { w.Running(); w.Hold() }, Want: bt.Result{Phase: v1alpha1.TaskRunning}},
		"a complete backup outlives its tenant": {
			Given: func(w *bt.World) { w.Backup.Status.Phase = v1alpha1.TaskComplete; w.LoseKeyring() }, Want: bt.Result{Phase: v1alpha1.TaskComplete},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w).EnsureDeleted }, destination, bt.Cases[*v1alpha1.Destination]{
		"deletion needs no tenant": {Given: func(w *bt.World) { w.Backup.Spec.ClusterName = "absent" }},
	})
}

func TestAWaitingBackupRemembersItsTenant(t *testing.T) {
	id := func(_ *bt.World, cc *controllercontext.Context) string { return cc.Object.Status.TenantID }
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w).EnsureCreated }, id, bt.Cases[string]{
		"while its store is down": {
			Given: func(w *bt.World) { w.Store.Down = true }, Want: bt.Result{Error: "transient DataStoreUnavailable", RequeueAfter: poll}, State: bt.ID,
		},
	})
}
