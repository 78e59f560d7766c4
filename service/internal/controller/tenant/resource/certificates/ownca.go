package certificates

import (
	"cmp"
	"context"
	"crypto/x509"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// ownCA is the CA in the user's Secret.
type ownCA struct {
	*pki.CA
	pair pki.Pair
	// chain is all the certificates in the Secret.
	chain []byte
}

// readOwnCA returns nil if the spec names no Secret.
func (r *Resource) readOwnCA(ctx context.Context, cc *controllercontext.Context) (*ownCA, error) {
	name := cc.Spec.Certificates.CASecretName
	if name == "" {
		return nil, nil
	}
	files, err := cc.ReadSource(ctx, r.config.Objects.Live, name, "")
	if err != nil && chain.Classify(err).Class == chain.ClassInvalid {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidCA, "spec.certificates.caSecretName: %v", err)
	} else if err != nil {
		return nil, err
	}
	ca, pair, err := pki.ImportCA(files, cc.Now)
	if err != nil {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidCA, "the CA in Secret %s/%s cannot be used: %v; fix the Secret", cc.Object.Namespace, name, err)
	}
	return &ownCA{ca, pair, slices.Concat(files["tls.crt"], []byte("\n"), files["ca.crt"], []byte("\n"))}, nil
}

// follow takes a renewed certificate of the same CA into the keyring. Another
// CA would lock out every node, so it comes in only through a rotation.
func (own *ownCA) follow(cc *controllercontext.Context, record *tenantrecord.Record) error {
	switch rotation := record.Rotation.CA; {
	case own == nil:
	case own.Same(record.Keys.Pair(key.CA)):
		// Nodes report a CA by its certificate, so that stays as it is while they move.
		if rotation.Stage == "" {
			record.Keys.Put(key.CA, own.pair)
		}
	case rotation.Stage == v1alpha1.StageTrusting && own.Same(record.Keys.Pair(key.OtherCA)):
	case cc.Spec.Certificates.Rotation.CA > max(rotation.Completed, rotation.Target):
		cc.NewCA = &own.pair
	default:
		return chain.Invalid(v1alpha1.ReasonInvalidCA,
			"Secret %s/%s holds another CA than the tenant's; put that one back, or move to this one with berth rotate --ca",
			cc.Object.Namespace, cc.Spec.Certificates.CASecretName)
	}
	return nil
}

// keepIssuers stores the chains of the CAs that are trusted now. It leaves the pods of Berth 0.2.0 as they are, which a new chain would replace.
func keepIssuers(cc *controllercontext.Context, keys pki.Bundle, own *ownCA) {
	if cc.Adopted() || own == nil && keys[keyring.CAIssuers] == nil {
		return
	}
	pool := slices.Concat(cmp.Or(own, &ownCA{}).chain, keys[keyring.CAIssuers])
	if keys[keyring.CAIssuers] = pki.Issuers(pool, keys.Pair(key.CA), keys.Pair(key.OtherCA)); len(keys[keyring.CAIssuers]) == 0 {
		delete(keys, keyring.CAIssuers)
	}
}

// checkLeaves finds a CA of the user's whose constraints rule out what it has signed for the tenant.
func checkLeaves(cc *controllercontext.Context) error {
	name, keys := cc.Spec.Certificates.CASecretName, cc.Record.Keys
	if name == "" || cc.Record.Rotation.CA.Stage != "" {
		return nil
	}
	ca, err := keys.CA(key.CA, cc.Now)
	if err == nil {
		err = cmp.Or(
			ca.Accepts(keys.Pair(key.APIServer).Cert, x509.ExtKeyUsageServerAuth, cc.Now),
			ca.Accepts(keys.Pair(key.Scheduler).Cert, x509.ExtKeyUsageClientAuth, cc.Now),
		)
	}
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonInvalidCA,
			"the constraints of the CA in Secret %s/%s rule out the tenant's certificates (%v); put a CA without them there",
			cc.Object.Namespace, name, err)
	}
	return nil
}
