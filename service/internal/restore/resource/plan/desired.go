package plan

import (
	"cmp"
	"maps"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/restore/controllercontext"
	"berth.dev/berth/service/internal/restore/key"
)

// desiredKeyring returns the keyring with this restore's hold, which lacks only the store. A tenant
// that has keys keeps them, so that its nodes and kubeconfigs go on working. Any other gets the backup's.
func desiredKeyring(cc *controllercontext.Context, present keyring.Record) *keyring.Keyring {
	hold := &keyring.Hold{Name: cc.Object.Name, UID: cc.Object.UID, Previous: v1alpha1.Placement{Name: present.DataStore, Prefix: present.Prefix}}
	if cc.Keyring != nil {
		ring := *cc.Keyring
		_, generation := key.Split(ring.Prefix)
		hold.Target.Prefix, ring.Hold = key.Prefix(ring.ID, generation+1), hold
		return &ring
	}

	id, generation := cmp.Or(present.ID, key.NewID(cc.Object)), int64(1)
	if present.ID != "" {
		// The generation in use was lost with the keyring. None has counted as high as the clock.
		generation = cc.Object.CreationTimestamp.Unix()
	}
	hold.Made, hold.Target.Prefix = true, key.Prefix(id, generation)
	was, name := cc.Backup.Record, cc.TenantName()
	return &keyring.Keyring{Keys: maps.Clone(cc.Backup.Keys), Record: keyring.Record{
		Namespace: name.Namespace,
		Name:      name.Name,
		ID:        id,
		Network:   was.Network,
		Version:   was.Version,
		Origin:    was.Lineage(),
		Rotation:  was.Rotation,
		Hold:      hold,
	}}
}

// aim gives the hold its store. A keyring that the restore makes names that store from the start.
func aim(ring *keyring.Keyring, store string) {
	ring.Hold.Target.Name = store
	if ring.Hold.Made {
		ring.DataStore, ring.Prefix = store, ring.Hold.Target.Prefix
	}
}
