package certificates

import (
	"bytes"
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/pki"
)

// readOwnKey returns the user's key for service account tokens, or nil if the spec names no Secret.
func (r *Resource) readOwnKey(ctx context.Context, cc *controllercontext.Context) (*pki.SigningKey, error) {
	name := cc.Spec.Certificates.ServiceAccountKeySecretName
	if name == "" {
		return nil, nil
	}
	files, err := cc.ReadSource(ctx, r.config.Objects.Live, name, "")
	if err != nil && chain.Classify(err).Class == chain.ClassInvalid {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidKey, "spec.certificates.serviceAccountKeySecretName: %v", err)
	} else if err != nil {
		return nil, err
	}
	own, err := pki.ImportSigningKey(files)
	if err != nil {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidKey, "the signing key in Secret %s/%s cannot be used: %v; fix the Secret", cc.Object.Namespace, name, err)
	}
	return &own, nil
}

// followOwnKey lets another key in only through a rotation, since it would end every token at once.
func followOwnKey(cc *controllercontext.Context, own *pki.SigningKey) error {
	has := func(name string) bool { return bytes.Equal(own.Public, cc.Record.Keys[name+".pub"]) }
	switch rotation := cc.Record.Rotation.ServiceAccount; {
	case own == nil, has(key.ServiceAccount), rotation.Stage == v1alpha1.StageTrusting && has(key.OtherServiceAccount):
	case cc.Spec.Certificates.Rotation.ServiceAccount > max(rotation.Completed, rotation.Target):
		cc.NewSigningKey = own
	default:
		return chain.Invalid(v1alpha1.ReasonInvalidKey,
			"Secret %s/%s holds another signing key than the tenant's; put that one back, or move to this one with berth rotate --service-account",
			cc.Object.Namespace, cc.Spec.Certificates.ServiceAccountKeySecretName)
	}
	return nil
}
