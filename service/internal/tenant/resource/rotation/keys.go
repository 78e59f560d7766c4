package rotation

import (
	"fmt"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/pki"
	"berth.dev/berth/service/internal/secretbox"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

var (
	keyStages = []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageSigning, v1alpha1.StageMoving, v1alpha1.StageDropping}
	caStages  = []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageSigning, v1alpha1.StageMoving, v1alpha1.StageServing, v1alpha1.StageDropping}
)

// enterCA changes a keyring for a stage of the CA's rotation.
func enterCA(cc *controllercontext.Context, ring *keyring.Keyring, state v1alpha1.KeyRotation) error {
	switch keys := ring.Keys; state.Stage {
	case v1alpha1.StageTrusting:
		return addCA(cc, ring, state.Target)
	case v1alpha1.StageSigning:
		swap(keys, key.CA, key.OtherCA, ".crt", ".key")
	case v1alpha1.StageServing:
		signer, err := keys.CA(key.CA, cc.Now)
		if err != nil {
			return err
		}
		// Pods that started before the rotation trust only the old CA, for as long as that lasts.
		if old, err := keys.CA(key.OtherCA, cc.Now); err == nil {
			keys[key.CALinks], err = old.Vouch(signer, keys[key.CALinks])
			return err
		}
	case v1alpha1.StageDropping:
		drop(keys, key.OtherCA, ".crt", ".key")
	default:
	}
	return nil
}

func addCA(cc *controllercontext.Context, ring *keyring.Keyring, number int32) error {
	secret := cc.Spec.Certificates.CASecretName
	switch {
	case secret == "":
		return ring.Keys.AddCA(key.OtherCA, fmt.Sprintf("berth-%s-%d", ring.ID, number), cc.Now)
	case cc.NewCA == nil:
		return chain.Invalid(v1alpha1.ReasonInvalidCA,
			"Berth never replaces a CA of your own; put the next one in Secret %s, or set spec.certificates.rotation.ca back to %d", secret, ring.Rotation.CA.Completed)
	default:
		ring.Keys.Put(key.OtherCA, *cc.NewCA)
		return nil
	}
}

func enterServiceAccount(_ *controllercontext.Context, ring *keyring.Keyring, state v1alpha1.KeyRotation) error {
	switch state.Stage {
	case v1alpha1.StageTrusting:
		return ring.Keys.AddSigningKey(key.OtherServiceAccount)
	case v1alpha1.StageSigning:
		swap(ring.Keys, key.ServiceAccount, key.OtherServiceAccount, ".pub", ".key")
	case v1alpha1.StageDropping:
		drop(ring.Keys, key.OtherServiceAccount, ".pub", ".key")
	default:
	}
	return nil
}

func enterEncryption(_ *controllercontext.Context, ring *keyring.Keyring, state v1alpha1.KeyRotation) error {
	newestFirst, err := secretbox.Of(ring.Keys, v1alpha1.KeyRotation{})
	if err != nil {
		return err
	}
	switch state.Stage {
	case v1alpha1.StageTrusting:
		secretbox.Add(ring.Keys, newestFirst[0].Number+1)
	case v1alpha1.StageDropping:
		for _, old := range newestFirst[1:] {
			delete(ring.Keys, old.Entry())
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
