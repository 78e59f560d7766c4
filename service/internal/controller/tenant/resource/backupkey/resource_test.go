package backupkey

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Records: w.Records})
	w.Must(err)
	return r
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[*tenantrecord.BackupKey]{
		"running tenant": {Reason: "There is nothing to undo.", Given: func(w *tt.World) { w.Running(); w.Terminating() }},
	})
}

func observe(w *tt.World, _ tt.Pass) *tenantrecord.BackupKey { return w.Context().Record.BackupKey }

func TestEnsureCreated(t *testing.T) {
	type files = map[string][]byte
	secret := func(data files) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "backup-key"}, Data: data}
	}
	with := func(data files) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Tenant.Spec.Backup.Destination = &v1alpha1.Destination{EncryptionSecretName: "backup-key"}
			w.Put(secret(data))
		}
	}
	first, second := files{"key": []byte("first")}, files{"backup.key": []byte("second")}
	saved := tt.Result{Writes: []string{"update Secret keyring"}}
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[*tenantrecord.BackupKey]{
		"no backups": {Reason: "There is no key.", Given: (*tt.World).Running},
		"a key among other entries": {
			Reason: "Only the key is copied.",
			Given:  with(files{"key": []byte("first"), "note": []byte("text")}),
			Want:   saved,
			State:  &tenantrecord.BackupKey{SecretName: "backup-key", Data: first},
		},
		"the key changes": {
			Reason: "The copy opens the newest backups.",
			Given:  with(first),
			Then:   func(w *tt.World) { w.Put(secret(second)) },
			Want:   saved,
			State:  &tenantrecord.BackupKey{SecretName: "backup-key", Data: second},
		},
		"the Secret goes": {
			Reason: "That is what the copy is for.",
			Given:  with(first),
			Then:   func(w *tt.World) { w.Remove(secret(nil)) },
			State:  &tenantrecord.BackupKey{SecretName: "backup-key", Data: first},
		},
		"too large for a key": {Reason: "The keyring must stay writable.", Given: with(files{"key": make([]byte, maxKeyBytes+1)})},
	})
}
