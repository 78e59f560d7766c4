package restoretest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/restore/key"
)

// Tenant returns the restore's TenantCluster, or nil.
func (w *World) Tenant() *v1alpha1.TenantCluster {
	tenant := &v1alpha1.TenantCluster{}
	tenant.Namespace, tenant.Name = Namespace, key.Tenant(w.Restore).Name
	found, err := w.Objects.Find(w.t.Context(), tenant)
	if w.Must(err); !found {
		return nil
	}
	return tenant
}

// Keyring returns the keyring of the restore's tenant, or nil.
func (w *World) Keyring() *keyring.Keyring {
	ring, _ := w.Keyrings.Get(w.t.Context(), key.Tenant(w.Restore)) // A damaged one counts as none.
	return ring
}

// EditTenant changes the restore's TenantCluster.
func (w *World) EditTenant(edit func(*v1alpha1.TenantCluster)) {
	Edit(w, Namespace, key.Tenant(w.Restore).Name, edit)
}

// EditKeyring changes the keyring of the restore's tenant.
func (w *World) EditKeyring(edit func(*keyring.Keyring)) {
	ring := w.Keyring()
	edit(ring)
	w.Must(w.Keyrings.Save(w.t.Context(), ring))
}

// Hold makes the restore hold Blue, with the status that goes with it.
func (w *World) Hold(target v1alpha1.Placement, step v1alpha1.RestoreStep) {
	w.EditKeyring(func(ring *keyring.Keyring) {
		ring.Hold = &keyring.Hold{Name: w.Restore.Name, UID: w.Restore.UID, Previous: Home, Target: target}
		if step == v1alpha1.RestoreStarting {
			ring.DataStore, ring.Prefix, ring.Hold.Switched = target.Name, target.Prefix, true
		}
	})
	status := &w.Restore.Status
	status.Phase, status.Step, status.DataStore, status.PreviousDataStore = v1alpha1.TaskRunning, step, target, Home
	status.Location, status.Destination = Location, Destination()
}

// Obey does at once what the tenant controller would do about the keyring.
func (w *World) Obey() {
	ring := w.Keyring()
	if ring == nil || w.Tenant() == nil {
		return
	}
	w.EditTenant(func(tenant *v1alpha1.TenantCluster) {
		tenant.Status.ID, tenant.Status.DataStore = ring.ID, v1alpha1.Placement{Name: ring.DataStore, Prefix: ring.Prefix}
		if ring.Hold != nil {
			SetCondition(&tenant.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonRestoring)
		} else {
			SetCondition(&tenant.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonProvisioned)
		}
	})
}

// Retain deletes the TenantCluster, and keeps its keyring and data.
func (w *World) Retain() {
	w.Must(w.Pool[w.Keyring().DataStore].Revoke(w.t.Context(), key.Tenant(w.Restore)))
	w.Remove(w.Tenant())
}

// LoseKeyring deletes the keyring alone.
func (w *World) LoseKeyring() { w.Must(w.Keyrings.Delete(w.t.Context(), key.Tenant(w.Restore))) }

// Erase deletes the tenant as its own controller would, which knows only of the keyring's store.
func (w *World) Erase() {
	w.Must(w.Pool[w.Keyring().DataStore].Erase(w.t.Context(), key.Tenant(w.Restore)))
	w.LoseKeyring()
	w.Remove(w.Tenant())
}

// Deleting marks an object as being deleted since Now.
func Deleting(object metav1.Object) {
	object.SetDeletionTimestamp(&metav1.Time{Time: Now})
	object.SetFinalizers([]string{"berth.dev/test"})
}
