package plan

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records, Stores: w.Stores})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func look(cc *controllercontext.Context) []string {
	if cc.Planned == nil {
		return nil
	}
	return rt.Describe(cc.Planned)
}

func planned(lines ...string) rt.Result {
	return rt.Result{Wrote: v1alpha1.RestoreStopping, Found: lines}
}

func refused(reason string) rt.Result { return rt.Result{Error: "invalid " + reason} }

func toOther(w *rt.World) { w.Restore.Spec.DataStoreName = " Other" }

func clone(w *rt.World) { w.Restore.Spec.ClusterName = "copy" }

func anew(w *rt.World) {
	w.Put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: rt.Namespace, UID: "anew"}})
}

const live = "keyring home/b/1 v1.35.0 of b"

var (
	inPlace     = planned(live, "hold undo [home/b/1] to [home/b/2]")
	moved       = planned(live, "hold undo [home/b/1] to [other/b/2]")
	madeInOther = planned("keyring other/NEW/1 v1.34.3 of b", "hold undo [] to [other/NEW/1] made")
	takenUp     = planned("keyring home/b/2 v1.34.3 of b", "hold undo [home/b/1] to [home/b/2] made")
	madeAtHome  = planned("keyring home/NEW/1 v1.34.3 of b", "hold undo [] to [home/NEW/1] made")
)

func TestChecks(t *testing.T) {
	rt.Run(t, created, look, map[string]rt.Case{
		"a live tenant gets its next generation": {Want: inPlace},
		"a retained tenant is taken up":          {Given: (*rt.World).Retain, Want: inPlace},
		"a deleted tenant gets a fresh ID":       {Given: func(w *rt.World) { w.Erase(); toOther(w) }, Want: madeInOther},
		"a backup that names a neighbour's ID does not get it": {
			Given: func(w *rt.World) { clone(w); w.Backup.Record.ID, w.Backup.Record.Prefix = "g", "/g/1" },
			Want:  planned("keyring other/NEW/1 v1.34.3 of g", "hold undo [] to [other/NEW/1] made"),
		},
		"a clone's backup fits the original": {
			Given: func(w *rt.World) { w.Backup.Record.ID, w.Backup.Record.Origin = "c", "b" }, Want: inPlace,
		},
		"a store that outlived the keyring gives the ID to the keys that open its Secrets": {Given: func(w *rt.World) { w.Outlive(1) }, Want: takenUp},
		"or to the CA that it publishes": {
			Given: func(w *rt.World) {
				w.Outlive(2)
				w.Pool["home"].Snapshots.Values["/b/1/configmaps/kube-public/kube-root-ca.crt"] = slices.Concat([]byte("k8s"), w.Backup.Keys["ca.crt"])
			},
			Want: takenUp,
		},
		"but not to a backup that only names the ID": {
			Given: func(w *rt.World) { w.Outlive(2) }, Want: refused("ForeignBackup"), Says: []string{"neither the backup's CA"},
		},
		"nor to a namespace that was made anew": {
			Given: func(w *rt.World) { w.Replaced(rt.Beside, "earlier"); w.Outlive(1); anew(w) }, Want: refused("OtherNamespace"),
		},
		"a deleted tenant's data and ID stay its own": {Given: func(w *rt.World) { w.Delete(); anew(w); toOther(w) }, Want: madeInOther},
		"a generation that is kept, or lies in the store, is passed over": {
			Given: func(w *rt.World) {
				w.Fill(rt.Blue, rt.Beside, "half")
				w.Replaced(v1alpha1.Placement{Name: "other", Prefix: "/b/3"}, "earlier")
			},
			Want: planned(live, "hold undo [home/b/1] to [home/b/4]"),
		},
		"the data that an outdated keyring does not name is what is replaced": {
			Given: func(w *rt.World) { w.Replaced(rt.Home, "earlier"); w.Fill(rt.Blue, rt.Beside, "newer") },
			Want:  planned(live, "hold undo [home/b/2] to [home/b/3]"),
		},
		"createOnly makes a tenant": {Given: func(w *rt.World) { clone(w); w.Restore.Spec.CreateOnly = true }, Want: madeInOther},
		"createOnly replaces no retained one": {
			Given: func(w *rt.World) { w.Retain(); w.Restore.Spec.CreateOnly = true }, Want: refused("NameTaken"), Says: []string{"--yes"},
		},
		"an earlier tenant of the name": {Given: (*rt.World).Recreate, Want: refused("ForeignBackup"), Says: []string{"berth undelete blue, or"}},
		"an ID that is not the backup's": {
			Given: func(w *rt.World) { w.Restore.Spec.BackupTenantID = "g" }, Want: refused("ForeignBackup"), Says: []string{"asks for g"},
		},
		"an earlier tenant with other ranges": {
			Given: func(w *rt.World) {
				w.Recreate()
				w.Restore.Spec.BackupTenantID, w.Backup.Record.Network.DNSDomain = "b", "other"
			},
			Want: refused("ForeignBackup"), Says: []string{"spec.network"},
		},
		"another tenant's backup": {
			Given: func(w *rt.World) { w.Restore.Spec.ClusterName = rt.Green.Name },
			Want:  refused("ForeignBackup"), Says: []string{"the backup is of team/blue (ID b), and green is another cluster"},
		},
		"a status does not make a tenant the backup's": {
			Given: func(w *rt.World) { w.LoseKeyring(); w.AddStore("home", 5_000_100) },
			Want:  refused("ForeignBackup"), Says: []string{"berth delete blue --purge"},
		},
		"other data that the name has kept": {
			Given: func(w *rt.World) { w.Retain(); w.Backup.Record.ID = "x" },
			Want:  refused("ForeignBackup"), Says: []string{"--from-id x"},
		},
		"no encryption key": {Given: func(w *rt.World) { delete(w.Backup.Keys, "encryption-1.key") }, Want: refused("BackupDamaged")},
		"a new tenant needs the backup's CA": {
			Given: func(w *rt.World) { clone(w); delete(w.Backup.Keys, "ca.key") }, Want: refused("BackupDamaged"), Says: []string{"ca.key"},
		},
		"a new tenant needs the backup's signing key": {
			Given: func(w *rt.World) { clone(w); w.Backup.Keys["sa.pub"] = nil }, Want: refused("BackupDamaged"), Says: []string{"sa.pub"},
		},
		"a live tenant does not need the backup's CA": {Given: func(w *rt.World) { delete(w.Backup.Keys, "ca.key") }, Want: inPlace},
		"a newer minor version": {
			Given: func(w *rt.World) { w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.Version = "v1.33.4" }) },
			Want:  refused("BackupTooNew"), Says: []string{"upgrade it to v1.34"},
		},
		"a version set back to the backup's": {
			Given: func(w *rt.World) { w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.Version = " V1.34.0" }) }, Want: inPlace,
		},
		"one and a half quotas fit": {Given: func(w *rt.World) { w.Backup.Bytes = 768 << 20 }, Want: inPlace},
		"a byte more does not": {
			Given: func(w *rt.World) { w.Backup.Bytes = 768<<20 + 1 }, Want: refused("NoRoom"), Says: []string{"raise spec.dataStore.quota"},
		},
		"a backup does not grant itself a quota": {
			Given: func(w *rt.World) {
				clone(w)
				w.Backup.Bytes, w.Backup.Spec.DataStore.Quota = 1<<30, new(resource.MustParse("1Ti"))
			},
			Want: refused("NoRoom"), Says: []string{"--quota"},
		},
		"a spec that the cluster refuses": {
			Given: func(w *rt.World) {
				clone(w)
				w.RefuseAll("create TenantCluster", apierrors.NewForbidden(schema.GroupResource{}, "copy", errors.New("exceeded quota")))
			},
			Want: refused("ValidationFailed"), Says: []string{"exceeded quota"},
		},
	})
}

func TestWaits(t *testing.T) {
	another := func(w *rt.World) {
		w.Hold(rt.Beside, v1alpha1.RestoreStarting)
		w.Fill(rt.Blue, rt.Beside, "then")
		w.Restore = rt.NewRestore("next")
	}
	rt.Run(t, created, look, map[string]rt.Case{
		"a held tenant is not planned again": {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying) }},
		"another restore goes first":         {Given: another, Want: rt.Result{Error: "waiting Pending"}, Says: []string{"TenantRestore undo"}},
		"an orphan's hold is taken over": {
			Given: func(w *rt.World) { another(w); w.Adjust = func(cc *controllercontext.Context) { cc.Orphaned = true } },
			Want:  planned("keyring home/b/2 v1.35.0 of b", "hold next [home/b/2] to [home/b/3]"),
		},
		"a tenant that is being deleted goes first": {
			Given: func(w *rt.World) { w.EditTenant(func(t *v1alpha1.TenantCluster) { rt.Deleting(t) }) },
			Want:  rt.Result{Error: "waiting Pending"},
		},
		"a tenant that is deleted while it stops is not brought back": {
			Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStopping); w.Erase() }, Want: refused("TenantNotFound"),
		},
	})
}

func TestPlacement(t *testing.T) {
	unschedulable := func(s *v1alpha1.DataStore) { s.Spec.Unschedulable = true }
	rt.Run(t, created, look, map[string]rt.Case{
		"a named store":                     {Given: toOther, Want: moved},
		"a new tenant takes the least used": {Given: clone, Want: madeInOther},
		"a closed store is skipped":         {Given: func(w *rt.World) { clone(w); w.EditStore("other", unschedulable) }, Want: madeAtHome},
		"a closed store keeps its tenants":  {Given: func(w *rt.World) { w.EditStore("home", unschedulable) }, Want: inPlace},
		"a named store at its maxTenants": {
			Given: func(w *rt.World) {
				clone(w)
				w.Restore.Spec.DataStoreName = "home"
				w.EditStore("home", func(s *v1alpha1.DataStore) { s.Spec.MaxTenants = 2 })
			},
			Want: refused("NoDataStore"), Says: []string{"maxTenants is 2"},
		},
		"a store that does not exist": {
			Given: func(w *rt.World) { w.Restore.Spec.DataStoreName = "none" }, Want: refused("NoDataStore"), Says: []string{"DataStore none"},
		},
		"a starting store is waited for, though the others refuse": {
			Given: func(w *rt.World) {
				clone(w)
				w.EditStore("home", unschedulable)
				w.Unready("other", v1alpha1.ReasonProvisioning)
			},
			Want: rt.Result{Error: "waiting Provisioning"},
		},
		"a store that is down is tried again": {
			Given: func(w *rt.World) { w.Unready("home", v1alpha1.ReasonUnavailablePods) }, Want: rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"a new tenant waits for a store that may hold its data": {
			Given: func(w *rt.World) { w.Outlive(1); w.Unready("home", v1alpha1.ReasonUnavailablePods) },
			Want:  rt.Result{Error: "transient DataStoreUnavailable"}, Says: []string{"may hold data of this name"},
		},
		"a store that is down can be left": {Given: func(w *rt.World) { toOther(w); w.Pool["home"].Down = true }, Want: moved},
		"a store with other data of this name": {
			Given: func(w *rt.World) {
				toOther(w)
				w.Fill(rt.Blue, v1alpha1.Placement{Name: "other", Prefix: "/x/1"}, "stale")
			}, Want: refused("NameTaken"),
		},
		"a store without room": {
			Given: func(w *rt.World) {
				w.Backup.Bytes = 20 << 20
				w.EditStore("home", func(s *v1alpha1.DataStore) {
					s.Status.SizeInUse, s.Status.Limit = new(resource.MustParse("100Mi")), new(resource.MustParse("128Mi"))
				})
			},
			Want: refused("NoRoom"), Says: []string{"needs 30.0Mi beside the present data, and DataStore home has 28.0Mi free"},
		},
		"a full store":                  {Given: func(w *rt.World) { w.Unready("home", v1alpha1.ReasonStoreFull) }, Want: refused("NoRoom")},
		"a store with a lower revision": {Given: func(w *rt.World) { toOther(w); w.AddStore("other", 1) }, Want: moved},
	})
}

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func TestPlanNeverAimsAtTheDataInUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`[a-z2-7]{12}`)
		cc := controllercontext.New(chain.NewPass(nil, rt.NewRestore("undo"), rt.Now))
		cc.Backup = &controllercontext.Backup{}
		cc.Backup.Record = tenantrecord.Description{
			Namespace: rt.Namespace, Name: rt.Blue.Name, ID: id.Draw(t, "the backup's ID"),
			Data: placement.Data{Prefix: rapid.String().Draw(t, "its prefix")},
		}
		want, present := key.NewID(cc.Object), tenantrecord.Description{}
		if rapid.Bool().Draw(t, "exists") {
			want = id.Draw(t, "ID")
			present = tenantrecord.Description{ID: want, Data: placement.Data{Prefix: key.Prefix(want, rapid.Int64Range(1, 1e12).Draw(t, "generation"))}}
			cc.Record = &tenantrecord.Record{Description: present}
		}
		taken := rapid.SliceOf(rapid.Map(rapid.Int64Range(1, 1e12), func(n int64) string { return key.Prefix(want, n) })).Draw(t, "taken")
		record, err := desiredKeyring(cc, present)
		if err != nil {
			t.Fatal(err)
		}
		aim(record, "home", taken, nil)
		target := record.Hold.Target.Prefix
		if got, _ := key.Split(target); got != want || target == present.Prefix || slices.Contains(taken, target) {
			t.Fatalf("the target is %s for %+v", target, present)
		}
	})
}
