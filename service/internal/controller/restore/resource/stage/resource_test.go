package stage

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Stores: w.Stores, Copies: w.Copies})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func look(cc *controllercontext.Context) []string {
	if cc.Staged {
		return staged
	}
	return nil
}

var staged = rt.Lines("staged")

func copying(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying) }

func entry(key string, value []byte) archive.Entry {
	return archive.Entry{Key: []byte(key), Value: value}
}

func TestEnsureCreated(t *testing.T) {
	whole := rt.Lines("+ home /b/2/a=then", "+ home /b/2/events/e=then for 90", "+ home /b/2/secrets/s=key-2(then)")
	rt.Run(t, created, look, map[string]rt.Case{
		"Secrets move to the present key, and leases stay": {Given: copying, Want: rt.Result{Changes: whole, Found: staged}},
		"what an earlier try left is cleared": {
			Given: func(w *rt.World) { copying(w); w.Fill(rt.Blue, rt.Beside, "half") },
			Want:  rt.Result{Changes: append(rt.Lines("- home /b/2/a=half"), whole...), Found: staged},
		},
		"a key that is only trusted does not seal": {
			Given: func(w *rt.World) {
				copying(w)
				w.EditKeyring(func(record *tenantrecord.Record) {
					next := rt.EncryptionKey(3)
					record.Keys[next.Entry()], record.Rotation.Encryption.Stage = next.Secret[:], v1alpha1.StageTrusting
				})
			},
			Want: rt.Result{Changes: whole, Found: staged},
		},
		"only Secrets that a key opens are resealed": {
			Given: func(w *rt.World) {
				copying(w)
				w.Backup = w.Upload(entry("/other/s", rt.EncryptionKey(1).Seal([]byte("x"))), entry("/secrets/lost", rt.EncryptionKey(3).Seal([]byte("x"))),
					entry("/secrets/plain", []byte("x")))
			},
			Want: rt.Result{Changes: rt.Lines("+ home /b/2/other/s=key-1(x)", "+ home /b/2/secrets/lost=key-3(x)", "+ home /b/2/secrets/plain=x"), Found: staged},
		},
		"another store gets a record first": {
			Given: func(w *rt.World) {
				w.Hold(rt.Away, v1alpha1.RestoreCopying)
				w.Backup = w.Upload(entry("/a", []byte("x")))
			},
			Want: rt.Result{Changes: rt.Lines("+ other /b/2/a=x", "+ other admits b", "+ other records team/blue as b"), Found: staged},
		},
		"a running copy is waited for": {
			Given: func(w *rt.World) { copying(w); w.Copies.Pending = true }, Want: rt.Result{Error: "waiting Running"}, Says: []string{"3 objects"},
		},
		"a file that changed since it was verified": {
			Given: func(w *rt.World) { copying(w); w.Upload(entry("/a", []byte("x"))) },
			Want:  rt.Result{Error: "invalid BackupDamaged", Changes: rt.Lines("+ home /b/2/a=x")},
		},
		"a file that has grown is not written": {
			Given: func(w *rt.World) { copying(w); w.Upload(entry("/a", make([]byte, 1000))) },
			Want:  rt.Result{Error: "invalid BackupDamaged"},
		},
		"a store that is down": {
			Given: func(w *rt.World) { copying(w); w.Pool["home"].Down = true }, Want: rt.Result{Error: "transient DataStoreUnavailable"},
		},
		"nothing is copied after the switch": {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStarting) }},
	})
}
