package rollback

import (
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/restore/controllercontext"
	"berth.dev/berth/service/internal/restore/key"
)

// lost reports whether the keyring was taken from under a restore that may have written to a store.
func lost(cc *controllercontext.Context) bool {
	status := cc.Object.Status
	id, _ := key.Split(status.DataStore.Prefix)
	switch {
	case cc.Held():
		return false
	case status.Step == v1alpha1.RestoreStarting:
		return cc.Keyring == nil || cc.Keyring.ID != id
	default:
		return status.Step == v1alpha1.RestoreCopying
	}
}

// strays returns the data that a lost restore's status names, and that nothing else has a claim on.
func strays(cc *controllercontext.Context) []v1alpha1.Placement {
	status := cc.Object.Status
	named := []v1alpha1.Placement{status.DataStore}
	if status.Step == v1alpha1.RestoreStarting {
		named = append(named, status.PreviousDataStore)
	}
	return slices.DeleteFunc(named, func(p v1alpha1.Placement) bool {
		id, _ := key.Split(p.Prefix)
		if ring := cc.Keyring; ring != nil {
			return id == "" || p.Prefix == ring.Prefix || ring.Hold != nil && p.Prefix == ring.Hold.Target.Prefix
		}
		// A tenant that has lost only its keyring may be serving this data.
		return id == "" || cc.Tenant != nil && !cc.TenantLeaving() && cc.Tenant.Status.ID == id
	})
}
