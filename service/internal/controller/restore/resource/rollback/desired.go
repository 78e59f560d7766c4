package rollback

import (
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// lost reports whether the keyring was taken from under a restore that may have written to a store.
func lost(cc *controllercontext.Context) bool {
	status := cc.Object.Status
	id, _ := key.Split(status.DataStore.Prefix)
	switch {
	case cc.Held():
		return false
	case status.Step == v1alpha1.RestoreStarting:
		return cc.Record == nil || cc.Record.ID != id
	default:
		return status.Step == v1alpha1.RestoreCopying
	}
}

// stray reports whether a lost restore has a partial copy, on which nothing else has a claim. Whatever a tenant has used is never one.
func stray(cc *controllercontext.Context) bool {
	status := cc.Object.Status
	id, _ := key.Split(status.DataStore.Prefix)
	if id == "" || status.Step != v1alpha1.RestoreCopying ||
		slices.ContainsFunc(cc.Aside, func(kept *tenantrecord.Record) bool { return kept.Prefix == status.DataStore.Prefix }) {
		return false
	}
	if record := cc.Record; record != nil {
		return status.DataStore.Prefix != record.Prefix && (record.Hold == nil || status.DataStore.Prefix != record.Hold.Target.Prefix)
	}
	// A tenant that has lost only its keyring may be serving this data.
	return cc.Tenant == nil || cc.TenantLeaving() || cc.Tenant.Status.ID != id
}
