package restore

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// next runs another restore of Blue to its end, and returns what it changed.
func (s *simulation) next(name string, spec v1alpha1.TenantRestoreSpec) []string {
	before := s.State()
	s.Restore = rt.NewRestore(name)
	spec.ClusterName = rt.Blue.Name
	s.Restore.Spec, s.Restore.CreationTimestamp = spec, metav1.NewTime(s.Now)
	s.Put(s.Restore)
	s.run()
	return s.Changes(before)
}

func undo(prefix string) v1alpha1.TenantRestoreSpec {
	return v1alpha1.TenantRestoreSpec{Undo: &v1alpha1.Undo{Prefix: prefix}}
}

func TestUndo(t *testing.T) {
	s := newSimulation(t, func(w *rt.World) {
		w.Pool["home"].Snapshots.Values["/b/1/secrets/s"] = rt.EncryptionKey(2).Seal([]byte("now"))
	})
	s.run()
	s.EditKeyring(func(record *tenantrecord.Record) {
		rotated := rt.EncryptionKey(3)
		record.Keys[rotated.Entry()] = rotated.Secret[:]
		delete(record.Keys, rt.EncryptionKey(2).Entry())
	})
	s.Bucket.Files = nil

	testenv.Equal(t, "the undo, after a rotation", rt.Lines(
		"- keyring home/b/2 v1.34.3 of b",
		"+ home /b/3/a=now", "+ home /b/3/secrets/s=key-3(now)", "+ kept home/b/2 v1.34.3 Replaced", "+ keyring home/b/3 v1.35.0 of b",
	), s.next("back", undo("")))
	testenv.Equal(t, "outcome", completed, s.outcome())
	testenv.Equal(t, "the undo of the undo", true, slices.Contains(s.next("forth", undo("")), "+ home /b/4/a=then"))
	testenv.Equal(t, "an earlier one", true, slices.Contains(s.next("first", undo("/b/1")), "+ home /b/5/a=now"))

	testenv.Equal(t, "a neighbour's prefix", nil, s.next("theirs", undo("/g/1")))
	testenv.Equal(t, "outcome", "Failed NothingToUndo False True", s.outcome())
	s.Must(s.Pool["home"].Drop(t.Context(), "/b/1"))
	testenv.Equal(t, "data that the store has lost", nil, s.next("lost", undo("/b/1")))
	testenv.Equal(t, "outcome", "Failed NothingToUndo False True", s.outcome())
}

func TestUndoOfAMoveStaysInTheNewStore(t *testing.T) {
	s := newSimulation(t, scenarios["to another store"].given)
	s.run()
	testenv.Equal(t, "changes", rt.Lines(
		"- keyring other/b/2 v1.34.3 of b", "+ kept other/b/2 v1.34.3 Replaced", "+ keyring other/b/3 v1.35.0 of b", "+ other /b/3/a=now",
	), s.next("back", undo("")))
}

func TestEachCallOfAnUndoFails(t *testing.T) {
	eachCall(t, func(failAt int, lost bool) *simulation {
		s := newSimulation(t, func(w *rt.World) {
			w.Replaced(rt.Home, "earlier")
			w.Fill(rt.Blue, rt.Beside, "then")
			w.EditKeyring(func(record *tenantrecord.Record) { record.Prefix = rt.Beside.Prefix })
		})
		s.failAt, s.lost = failAt, lost
		testenv.Equal(t, fmt.Sprintf("call %d, lost %t", failAt, lost), rt.Lines(
			"- keyring home/b/2 v1.35.0 of b", "+ home /b/3/a=now", "+ kept home/b/2 v1.35.0 Replaced", "+ keyring home/b/3 v1.35.0 of b",
		), s.next("back", undo("")))
		return s
	})
}

func TestTwoTenantsOfOneName(t *testing.T) {
	s := newSimulation(t, func(*rt.World) {})
	s.run()
	s.Recreate()
	testenv.Equal(t, "an undo of the old one's restore", nil, s.next("back", undo("/b/1")))
	testenv.Equal(t, "outcome", "Failed NothingToUndo False True", s.outcome())
	testenv.Equal(t, "the old one's backup", nil, s.next("mixed", v1alpha1.TenantRestoreSpec{BackupName: "good"}))
	testenv.Equal(t, "outcome", "Failed ForeignBackup False True", s.outcome())
	testenv.Equal(t, "the same, knowingly", slices.Concat(
		rt.Lines("- keyring home/n/1 v1.35.0 of n"), restored("home", "/n/2", "key-2"),
		rt.Lines("+ kept home/n/1 v1.35.0 Replaced", "+ keyring home/n/2 v1.34.3 of n"),
	), s.next("meant", v1alpha1.TenantRestoreSpec{BackupName: "good", BackupTenantID: "b"}))
}

func TestStalledRestoreDoesNotFireDaysLater(t *testing.T) {
	s := newSimulation(t, func(w *rt.World) {
		w.Bucket.OpenErr = chain.Invalid(v1alpha1.ReasonSecretUnusable, "there is no Secret")
	})
	before := s.State()
	s.pass()
	testenv.Equal(t, "at first", "Pending SecretUnusable False True", s.outcome())
	s.Now, s.Bucket.OpenErr = s.Now.Add(72*time.Hour), nil
	s.run()
	testenv.Equal(t, "outcome", "Failed Expired False True", s.outcome())
	testenv.Equal(t, "changes", nil, s.Changes(before))
}

func TestRestoreThatMayNotGoOnReleasesTheTenant(t *testing.T) {
	protect := func(s *simulation) {
		s.EditTenant(func(tenant *v1alpha1.TenantCluster) { tenant.Spec.DeletionProtection = true })
	}
	for want, c := range map[string]struct {
		step   v1alpha1.RestoreStep
		change func(*simulation)
	}{
		"Failed Expired False True":           {v1alpha1.RestoreStopping, func(s *simulation) { s.Now = s.Now.Add(72 * time.Hour) }},
		"Failed DeletionProtected False True": {v1alpha1.RestoreCopying, protect},
	} {
		s := newSimulation(t, func(*rt.World) {})
		before := s.State()
		s.runUntil(func() bool { return s.Restore.Status.Step == c.step && s.Keyring().Hold != nil })
		c.change(s)
		s.run()
		testenv.Equal(t, "outcome", want, s.outcome())
		testenv.Equal(t, "changes", nil, s.Changes(before))
	}
}

func TestCloneSharesNoKey(t *testing.T) {
	s := newSimulation(t, func(w *rt.World) { w.Restore.Spec.ClusterName = "copy" })
	s.run()
	testenv.Equal(t, "outcome", completed, s.outcome())
	record := s.Keyring()
	for name, original := range rt.Header().Keys {
		if len(record.Keys[name]) == 0 || bytes.Equal(original, record.Keys[name]) {
			t.Errorf("%s of the clone is missing, or is the original's", name)
		}
	}
	keys, err := secretbox.Of(record.Keys, record.Rotation.Encryption)
	s.Must(err)
	plain, _, err := keys.Open(s.Pool[record.DataStore].Snapshots.Values[record.Prefix+"/secrets/s"])
	s.Must(err)
	testenv.Equal(t, "its Secret", "then", string(plain))
}
