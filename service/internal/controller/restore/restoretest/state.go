package restoretest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// State describes the restore's tenant, its keyring and all that the stores hold, a fact a line. NEW stands for the ID that the restore gives.
func (w *World) State() sets.Set[string] {
	var lines []string
	if tenant := w.Tenant(); tenant != nil {
		lines = append(lines, strings.TrimSpace("tenant "+tenant.Spec.Version+" "+tenant.Spec.DataStore.Name))
	}
	if record := w.Keyring(); record != nil {
		lines = append(lines, Describe(record)...)
	}
	for _, record := range w.Aside() {
		lines = append(lines, fmt.Sprintf("kept %s%s %s %s", record.DataStore, record.Prefix, record.Version, record.Kept.Cause))
	}
	for name, store := range w.Pool {
		for tenant, held := range store.Tenants {
			if lines = append(lines, name+" records "+tenant+" as "+held.ID); held.User {
				lines = append(lines, name+" admits "+held.ID)
			}
		}
		for key, value := range store.Snapshots.Values {
			line := name + " " + key + "=" + reveal(value)
			if ttl := store.Snapshots.TTLs[key]; ttl != 0 {
				line += fmt.Sprint(" for ", ttl)
			}
			lines = append(lines, line)
		}
	}
	return sets.New(w.Short(lines)...)
}

// Short puts NEW for the ID that the restore gives.
func (w *World) Short(lines []string) (short []string) {
	for _, line := range lines {
		short = append(short, strings.ReplaceAll(line, key.NewID(w.Restore), "NEW"))
	}
	return short
}

// Describe returns a line for a keyring, and one for its hold.
func Describe(record *tenantrecord.Record) []string {
	lines := []string{fmt.Sprintf("keyring %s%s %s of %s", record.DataStore, record.Prefix, record.Version, record.Lineage())}
	if hold := record.Hold; hold != nil {
		line := fmt.Sprintf("hold %s [%s%s] to [%s%s]", hold.Name, hold.Previous.Name, hold.Previous.Prefix, hold.Target.Name, hold.Target.Prefix)
		for _, flag := range []struct {
			name string
			set  bool
		}{{"made", hold.Made}, {"switched", hold.Switched}, {"spec", hold.Spec != nil}} {
			if flag.set {
				line += " " + flag.name
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// Changes lists how the state differs from an earlier one: first what went, as "- line", then what came, as "+ line".
func (w *World) Changes(before sets.Set[string]) []string {
	after := w.State()
	return slices.Concat(marked("- ", before.Difference(after)), marked("+ ", after.Difference(before)))
}

func marked(mark string, lines sets.Set[string]) (list []string) {
	for _, line := range sets.List(lines) {
		list = append(list, mark+line)
	}
	return list
}

func reveal(value []byte) string {
	plain, by, err := secretbox.Keys{EncryptionKey(1), EncryptionKey(2), EncryptionKey(3)}.Open(value)
	if err != nil || by.Number == 0 {
		return string(value)
	}
	return by.Name() + "(" + string(plain) + ")"
}
