package restoretest

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"sync"
	"time"

	"filippo.io/age"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/backupstore/bucket/buckettest"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Destination stands for the simulated bucket.
func Destination() *v1alpha1.Destination {
	return &v1alpha1.Destination{S3: v1alpha1.S3{Bucket: "backups", CredentialsSecretName: "s3"}, EncryptionSecretName: "key"}
}

// EncryptionKey returns the same key for each number.
func EncryptionKey(number byte) secretbox.Key {
	return secretbox.Key{Number: int(number), Secret: [32]byte{number}}
}

var lastingKeys = sync.OnceValue(func() pki.Bundle {
	keys := pki.Bundle{}
	must(errors.Join(keys.AddCA("ca", "ca", Now), keys.AddCA("front-proxy-ca", "proxy", Now), keys.AddCA("tunnel-ca", "tunnel", Now), keys.AddSigningKey("sa")))
	return keys
})

func keysWith(number byte) pki.Bundle {
	keys, encryption := maps.Clone(lastingKeys()), EncryptionKey(number)
	keys[encryption.Entry()] = encryption.Secret[:]
	return keys
}

// Header is that of the backup "good".
func Header() archive.Header {
	return archive.Header{
		Time: Now.Add(-time.Hour), Store: "home", Revision: 5_000_000, Keys: keysWith(1),
		Record: tenantrecord.Description{
			Namespace: Blue.Namespace, Name: Blue.Name, ID: "b", Data: placement.Data{DataStore: Home.Name, Prefix: Home.Prefix, Version: "v1.34.3"},
		},
		Spec: v1alpha1.TenantClusterSpec{Version: "v1.34.3", DataStore: v1alpha1.DataStoreChoice{Name: Home.Name}},
	}
}

type written struct {
	controllercontext.Backup
	file []byte
}

var goodBackup = sync.OnceValue(func() written {
	return write(
		archive.Entry{Key: []byte("/a"), Value: []byte("then")},
		archive.Entry{Key: []byte("/events/e"), Value: []byte("then"), TTL: 90},
		archive.Entry{Key: []byte("/secrets/s"), Value: EncryptionKey(1).Seal([]byte("then"))},
	)
})

// Upload replaces the file in the bucket, and returns what a reading of it finds.
func (w *World) Upload(entries ...archive.Entry) controllercontext.Backup {
	backup := write(entries...)
	w.Bucket.Files[Location] = backup.file
	return backup.Backup
}

// write encrypts the file again with the least work that age allows, so that tests can read it hundreds of times.
func write(entries ...archive.Entry) written {
	var slow, quick bytes.Buffer
	summary, err := archive.Write(&slow, buckettest.Key, Header(), func(add func(archive.Entry) error) (err error) {
		for _, entry := range entries {
			err = errors.Join(err, add(entry))
		}
		return err
	})
	identity, identityErr := age.NewScryptIdentity(buckettest.Key)
	recipient, recipientErr := age.NewScryptRecipient(buckettest.Key)
	must(errors.Join(err, identityErr, recipientErr))
	recipient.SetWorkFactor(1)
	plain, openErr := age.Decrypt(&slow, identity)
	sealed, sealErr := age.Encrypt(&quick, recipient)
	must(errors.Join(openErr, sealErr))
	_, err = io.Copy(sealed, plain)
	must(errors.Join(err, sealed.Close()))
	return written{controllercontext.Backup{Header: Header(), Summary: summary}, quick.Bytes()}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
