package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/source"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// replaced finds the kept data that an undo asks for. Its prefix goes in status.location, so that a later restore does not change the choice.
func (r *Resource) replaced(ctx context.Context, cc *controllercontext.Context) (source.Source, error) {
	status, name := &cc.Object.Status, cc.TenantName().Name
	if cc.Tenant == nil || cc.Record == nil {
		return nil, chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"TenantCluster %s does not exist, or has no keys; if it was deleted, run berth undelete %[1]s before you undo a restore of it", name)
	}
	kept := undoable(cc.Record, cc.Aside)
	if len(kept) == 0 {
		return nil, chain.Invalid(v1alpha1.ReasonNothingToUndo, "TenantCluster %s has no data kept from before a restore; restore a backup", name)
	}
	prefix := cmp.Or(status.Location, strings.TrimSpace(cc.Object.Spec.Undo.Prefix), kept[0].Prefix)
	var others []string
	for _, record := range kept {
		if record.Prefix == prefix {
			status.Location = prefix
			store, err := r.config.Stores.Open(ctx, record.DataStore)
			return source.Replaced{Store: store, Record: record}, err
		}
		others = append(others, record.Prefix)
	}
	return nil, chain.Invalid(v1alpha1.ReasonNothingToUndo,
		"TenantCluster %s has no data kept under %q; choose one of %s", name, prefix, strings.Join(others, ", "))
}

// undoable returns what restores of this very tenant have replaced, the last first.
func undoable(live *tenantrecord.Record, aside []*tenantrecord.Record) []*tenantrecord.Record {
	kept := slices.DeleteFunc(slices.Clone(aside), func(record *tenantrecord.Record) bool {
		return record.Kept.Cause != v1alpha1.KeptReplaced || record.Kept.Action != "" || record.ID != live.ID || record.Placement() == live.Placement()
	})
	slices.SortFunc(kept, func(a, b *tenantrecord.Record) int {
		return cmp.Compare(key.Generation(b.Prefix), key.Generation(a.Prefix))
	})
	return kept
}
