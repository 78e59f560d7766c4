package plan

import (
	"cmp"
	"maps"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// desiredKeyring returns the keyring with this restore's hold, which lacks only its target. A tenant that has keys keeps them,
// so that its nodes and kubeconfigs go on working. One that is rebuilt gets the backup's, and a clone gets new ones.
func desiredKeyring(cc *controllercontext.Context, present tenantrecord.Description) (*tenantrecord.Record, error) {
	hold := &restorehold.Hold{Name: cc.Object.Name, UID: cc.Object.UID, Previous: present.Placement()}
	if cc.Record != nil {
		record := *cc.Record
		record.Hold = hold
		return &record, nil
	}

	hold.Made = true
	was, name := cc.Backup.Record, cc.TenantName()
	record := &tenantrecord.Record{Description: tenantrecord.Description{
		Namespace: name.Namespace,
		Name:      name.Name,
		ID:        cmp.Or(present.ID, key.NewID(cc.Object)),
		Data:      placement.Data{Network: was.Network, Version: was.Version},
		Origin:    was.Lineage(),
		Hold:      hold,
	}}
	if was.Tenant() == name {
		record.Keys, record.Rotation = maps.Clone(cc.Backup.Keys), was.Rotation
		return record, nil
	}
	var err error
	record.Keys, err = keyring.NewKeys(record.ID, nil, cc.Now)
	return record, err
}

// aim gives the hold a target in a store, above every generation that is in use, kept, or taken there.
// A keyring that the restore makes names that place from the start.
func aim(record *tenantrecord.Record, store string, taken []string, aside []*tenantrecord.Record) {
	taken = append(slices.Clone(taken), record.Prefix, record.Hold.Previous.Prefix)
	for _, kept := range aside {
		if kept.ID == record.ID {
			taken = append(taken, kept.Prefix)
		}
	}
	record.Hold.Target = v1alpha1.Placement{Name: store, Prefix: key.Prefix(record.ID, highest(taken)+1)}
	if record.Hold.Made {
		record.DataStore, record.Prefix = store, record.Hold.Target.Prefix
	}
}
