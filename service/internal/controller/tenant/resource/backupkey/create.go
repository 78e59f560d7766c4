package backupkey

import (
	"context"
	"fmt"
	"strings"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// maxKeyBytes keeps a Secret that is no key from filling the keyring.
const maxKeyBytes = 64 << 10

// EnsureCreated keeps the last copy when the Secret goes. The backups themselves report a Secret that is of no use.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	destination := cc.Spec.Backup.Destination
	if cc.Record == nil || destination == nil {
		return nil
	}
	name, secret := strings.ToLower(strings.TrimSpace(destination.EncryptionSecretName)), &corev1.Secret{}
	err := r.config.Records.Objects.Live.Get(ctx, client.ObjectKey{Namespace: cc.Object.Namespace, Name: name}, secret)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		cc.Report(microerror.Mask(fmt.Errorf("cannot read Secret %s: %w", name, err)))
		return nil
	}
	data := keyEntries(secret.Data)
	if data == nil {
		return nil
	}
	cc.Record.BackupKey = &tenantrecord.BackupKey{SecretName: name, Data: data}
	cc.Report(r.config.Records.Save(ctx, cc.Record))
	return nil
}

// keyEntries returns the entry that a backup would take for its key, or nil.
func keyEntries(data map[string][]byte) map[string][]byte {
	for entry, value := range data {
		if (entry == "key" || len(data) == 1) && len(value) > 0 && len(value) <= maxKeyBytes {
			return map[string][]byte{entry: value}
		}
	}
	return nil
}

// EnsureDeleted does nothing: the copy stays or goes with the keyring.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
