package rotation

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

var (
	keyStages = []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageSigning, v1alpha1.StageMoving, v1alpha1.StageDropping}
	caStages  = []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageSigning, v1alpha1.StageMoving, v1alpha1.StageServing, v1alpha1.StageDropping}
	// Berth itself replaces all that uses these keys, so they need no stage in which others move.
	innerStages = []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageSigning, v1alpha1.StageDropping}
	userStages  = []v1alpha1.RotationStage{v1alpha1.StageSigning, v1alpha1.StageDropping}
)

// enterCA changes a keyring for a stage of the CA's rotation.
func enterCA(cc *controllercontext.Context, record *tenantrecord.Record, state v1alpha1.KeyRotation) error {
	var err error
	switch keys := record.Keys; state.Stage {
	case v1alpha1.StageTrusting:
		err = addCA(cc, record, state.Target)
	case v1alpha1.StageSigning:
		if err = link(keys, key.OtherCA, key.CA, cc.Now); err == nil {
			swap(keys, key.CA, key.OtherCA, ".crt", ".key")
		}
	case v1alpha1.StageServing:
		// A rotation that an earlier Berth began has no link yet.
		if !keyring.Linked(keys) {
			err = link(keys, key.CA, key.OtherCA, cc.Now)
		}
	case v1alpha1.StageDropping:
		keys.Remove(key.OtherCA)
	default:
	}
	if err != nil {
		return err
	}
	return followCA(cc, record, state.Stage)
}

// link has the old CA vouch for the new one, for nodes that have not moved and for pods that started before the rotation.
// It stores no link that they would refuse, as when the old CA has ended or may sign no CA.
func link(keys pki.Bundle, newName, oldName string, now time.Time) error {
	successor, err := keys.CA(newName, now)
	if err != nil {
		return err
	}
	old, unusable := keys.CA(oldName, now)
	if unusable != nil {
		return nil
	}
	links, err := old.Vouch(successor, keys[key.CALinks])
	if err != nil {
		return err
	}
	sample, err := successor.Issue(pki.Leaf{CommonName: key.KubeletClientUser, Client: true}, now)
	if err == nil && old.Accepts(slices.Concat(sample.Cert, links), x509.ExtKeyUsageClientAuth, now) == nil {
		keys[key.CALinks] = links
	}
	return err
}

// enterInnerCA is for a CA that only the control plane and Berth's addons use.
func enterInnerCA(name, other string) func(*controllercontext.Context, *tenantrecord.Record, v1alpha1.KeyRotation) error {
	return func(cc *controllercontext.Context, record *tenantrecord.Record, state v1alpha1.KeyRotation) error {
		switch state.Stage {
		case v1alpha1.StageTrusting:
			return record.Keys.AddCA(other, fmt.Sprintf("berth-%s-%s-%d", record.ID, strings.TrimSuffix(name, "-ca"), state.Target), cc.Now)
		case v1alpha1.StageSigning:
			swap(record.Keys, name, other, ".crt", ".key")
		case v1alpha1.StageDropping:
			record.Keys.Remove(other)
		default:
		}
		return nil
	}
}

// enterStoreUser changes the store before the keyring, so that no pod gets the certificate of a user that does not exist.
func enterStoreUser(ctx context.Context) func(*controllercontext.Context, *tenantrecord.Record, v1alpha1.KeyRotation) error {
	return func(cc *controllercontext.Context, record *tenantrecord.Record, state v1alpha1.KeyRotation) error {
		next := record.Clone()
		next.Rotation.StoreUser = state
		return cc.Store.Admit(ctx, record.ID, cc.Terms(next))
	}
}

// lacksNextCA returns an error while a rotation cannot begin, because the user's Secret holds no new CA.
func lacksNextCA(cc *controllercontext.Context, record *tenantrecord.Record) error {
	if secret := cc.Spec.Certificates.CASecretName; secret != "" && cc.NewCA == nil {
		return chain.Invalid(v1alpha1.ReasonInvalidCA,
			"Berth never replaces a CA of your own; put the next one in Secret %s, or set spec.certificates.rotation.ca back to %d", secret,
			record.Rotation.CA.Completed)
	}
	return nil
}

// lacksNextSigningKey is lacksNextCA for the service account key.
func lacksNextSigningKey(cc *controllercontext.Context, record *tenantrecord.Record) error {
	if secret := cc.Spec.Certificates.ServiceAccountKeySecretName; secret != "" && cc.NewSigningKey == nil {
		return chain.Invalid(v1alpha1.ReasonInvalidKey,
			"Berth never replaces a signing key of your own; put the next one in Secret %s, or set spec.certificates.rotation.serviceAccount back to %d",
			secret, record.Rotation.ServiceAccount.Completed)
	}
	return nil
}

func addCA(cc *controllercontext.Context, record *tenantrecord.Record, number int32) error {
	if cc.Spec.Certificates.CASecretName == "" {
		return record.Keys.AddCA(key.OtherCA, fmt.Sprintf("berth-%s-%d", record.ID, number), cc.Now)
	}
	record.Keys.Put(key.OtherCA, *cc.NewCA)
	return nil
}

func addSigningKey(cc *controllercontext.Context, record *tenantrecord.Record) error {
	if cc.Spec.Certificates.ServiceAccountKeySecretName == "" {
		return record.Keys.AddSigningKey(key.OtherServiceAccount)
	}
	record.Keys.PutSigningKey(key.OtherServiceAccount, *cc.NewSigningKey)
	return nil
}

func enterServiceAccount(cc *controllercontext.Context, record *tenantrecord.Record, state v1alpha1.KeyRotation) error {
	switch state.Stage {
	case v1alpha1.StageTrusting:
		return addSigningKey(cc, record)
	case v1alpha1.StageSigning:
		swap(record.Keys, key.ServiceAccount, key.OtherServiceAccount, ".pub", ".key")
	case v1alpha1.StageDropping:
		drop(record.Keys, key.OtherServiceAccount, ".pub", ".key")
	default:
	}
	return nil
}

func enterEncryption(_ *controllercontext.Context, record *tenantrecord.Record, state v1alpha1.KeyRotation) error {
	newestFirst, err := secretbox.Of(record.Keys, v1alpha1.KeyRotation{})
	if err != nil {
		return err
	}
	switch state.Stage {
	case v1alpha1.StageTrusting:
		secretbox.Add(record.Keys, newestFirst[0].Number+1)
	case v1alpha1.StageDropping:
		for _, old := range newestFirst[1:] {
			delete(record.Keys, old.Entry())
		}
	default:
	}
	return nil
}

func swap(keys pki.Bundle, a, b string, suffixes ...string) {
	for _, suffix := range suffixes {
		keys[a+suffix], keys[b+suffix] = keys[b+suffix], keys[a+suffix]
	}
}

func drop(keys pki.Bundle, name string, suffixes ...string) {
	for _, suffix := range suffixes {
		delete(keys, name+suffix)
	}
}
