package restoretest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Tenant returns the restore's TenantCluster, or nil.
func (w *World) Tenant() *v1alpha1.TenantCluster {
	tenant := &v1alpha1.TenantCluster{}
	tenant.Namespace, tenant.Name = Namespace, key.Tenant(w.Restore).Name
	found, err := w.Objects.Find(w.T.Context(), tenant)
	if w.Must(err); !found {
		return nil
	}
	return tenant
}

// Keyring returns the keyring of the restore's tenant, or nil.
func (w *World) Keyring() *tenantrecord.Record {
	record, _ := w.Records.Get(w.T.Context(), key.Tenant(w.Restore)) // A damaged one counts as none.
	return record
}

// EditTenant changes the restore's TenantCluster.
func (w *World) EditTenant(edit func(*v1alpha1.TenantCluster)) {
	Edit(w, Namespace, key.Tenant(w.Restore).Name, edit)
}

// EditKeyring changes the keyring of the restore's tenant.
func (w *World) EditKeyring(edit func(*tenantrecord.Record)) {
	record := w.Keyring()
	edit(record)
	w.Must(w.Records.Save(w.T.Context(), record))
}

// Hold makes the restore hold Blue, with the status that goes with it.
func (w *World) Hold(target v1alpha1.Placement, step v1alpha1.RestoreStep) {
	w.EditKeyring(func(record *tenantrecord.Record) {
		record.Hold = &restorehold.Hold{Name: w.Restore.Name, UID: w.Restore.UID, Previous: Home, Target: target}
		if step == v1alpha1.RestoreStarting {
			record.DataStore, record.Prefix, record.Hold.Switched = target.Name, target.Prefix, true
		}
	})
	status := &w.Restore.Status
	status.Phase, status.Step, status.DataStore, status.PreviousDataStore = v1alpha1.TaskRunning, step, target, Home
	status.Location, status.Destination = Location, Destination()
}

// Obey does at once what the tenant controller would do about the keyring.
func (w *World) Obey() {
	record := w.Keyring()
	if record == nil || w.Tenant() == nil {
		return
	}
	w.EditTenant(func(tenant *v1alpha1.TenantCluster) {
		tenant.Status.ID, tenant.Status.DataStore = record.ID, v1alpha1.Placement{Name: record.DataStore, Prefix: record.Prefix}
		if record.Hold != nil {
			SetCondition(&tenant.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonRestoring)
		} else {
			SetCondition(&tenant.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonProvisioned)
		}
	})
}

// Retain deletes the TenantCluster, and keeps its keyring and data.
func (w *World) Retain() {
	w.Must(w.Pool[w.Keyring().DataStore].Revoke(w.T.Context(), key.Tenant(w.Restore)))
	w.Remove(w.Tenant())
}

// LoseKeyring deletes the keyring alone.
func (w *World) LoseKeyring() { w.Must(w.Records.Delete(w.T.Context(), key.Tenant(w.Restore))) }

// Aside returns the kept keyrings of the name of the restore's tenant.
func (w *World) Aside() []*tenantrecord.Record {
	records, err := w.Records.Aside(w.T.Context(), key.Tenant(w.Restore))
	w.Must(err)
	return records
}

// Replaced lists a place as one that an earlier restore of the tenant has replaced.
func (w *World) Replaced(place v1alpha1.Placement, by types.UID) {
	old := w.Keyring()
	old.DataStore, old.Prefix = place.Name, place.Prefix
	_, err := w.Records.Keep(w.T.Context(), old, placement.Kept{Cause: v1alpha1.KeptReplaced, Since: metav1.NewTime(Now), Restore: by})
	w.Must(err)
}

// Delete deletes the tenant with the default policy, which puts its keyring and its record aside.
func (w *World) Delete() {
	record := w.Keyring()
	_, err := w.Records.Keep(w.T.Context(), record, placement.Kept{Cause: v1alpha1.KeptDeleted, Since: metav1.NewTime(Now)})
	w.Must(err)
	w.Retain()
	w.Must(w.Pool[record.DataStore].Rename(w.T.Context(), record.ID, record.Tenant(), record.AsideName()))
	w.LoseKeyring()
}

// Recreate deletes Blue, and makes another tenant of its name with the ID "n".
func (w *World) Recreate() {
	w.Delete()
	w.addTenant(Blue, "n")
}

// Outlive leaves of Blue only what its store holds, which includes a Secret under an encryption key.
func (w *World) Outlive(number byte) {
	w.Remove(w.Tenant())
	w.LoseKeyring()
	w.Pool[Home.Name].Snapshots.Values[Home.Prefix+"/secrets/s"] = EncryptionKey(number).Seal([]byte("now"))
}

// Erase purges the tenant from the keyring's store.
func (w *World) Erase() {
	w.Must(w.Pool[w.Keyring().DataStore].Erase(w.T.Context(), key.Tenant(w.Restore)))
	w.LoseKeyring()
	w.Remove(w.Tenant())
}

// Deleting marks an object as being deleted since Now.
func Deleting(object metav1.Object) {
	object.SetDeletionTimestamp(&metav1.Time{Time: Now})
	object.SetFinalizers([]string{"berth.dev/test"})
}
