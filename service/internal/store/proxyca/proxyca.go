// Package proxyca has the one CA that signs for all stores' proxies and their clients. So a tenant keeps its certificate when it moves.
package proxyca

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	// SecretName is that of its Secret, in Berth's namespace.
	SecretName = "store-proxy-ca"
	// Pair is its name in that Secret.
	Pair = "ca"
)

// Owner marks the Secret, which belongs to no one store.
var Owner = owned.Owner{Label: owned.ComponentLabel, ID: SecretName}

// CA signs, and has its certificate in PEM.
type CA struct {
	*pki.CA
	PEM []byte
}

// Ensure returns the CA, and makes it if there is none. So after an upgrade from Berth 0.2.0, no tenant waits for its store's turn.
func Ensure(ctx context.Context, objects owned.Objects, namespace string, now time.Time) (*CA, error) {
	if ca, err := Read(ctx, objects, namespace, now); !errors.Is(err, errMissing) {
		return ca, err
	}
	made, err := Renew(ctx, objects, namespace, now)
	if err != nil {
		// Another pass may have made it meanwhile.
		if ca, again := Read(ctx, objects, namespace, now); again == nil {
			return ca, nil
		}
	}
	return made, err
}

// Renew makes the CA, or renews it when that is due. It leaves a damaged one as it is.
func Renew(ctx context.Context, objects owned.Objects, namespace string, now time.Time) (*CA, error) {
	keys, err := objects.EditSecret(ctx, Owner, metav1.ObjectMeta{Namespace: namespace, Name: SecretName}, func(keys map[string][]byte) error {
		if len(keys) == 0 {
			return pki.Bundle(keys).AddCA(Pair, storekey.ProxyUser, now)
		}
		_ = pki.Bundle(keys).RenewCA(Pair, now) // Parse reports the damage.
		return nil
	})
	if err != nil {
		return nil, err
	}
	return Parse(keys, namespace, now)
}

var errMissing = errors.New("the stores' proxies have no CA yet")

// Read never makes the CA.
func Read(ctx context.Context, objects owned.Objects, namespace string, now time.Time) (*CA, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: SecretName}}
	if found, err := objects.Find(ctx, secret); err != nil {
		return nil, err
	} else if !found {
		return nil, errMissing
	}
	return Parse(secret.Data, namespace, now)
}

// Parse reads the Secret's data.
func Parse(keys pki.Bundle, namespace string, now time.Time) (*CA, error) {
	ca, err := keys.CA(Pair, now)
	if err != nil {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidCredentials,
			"Secret %s/%s is damaged (%w); restore it, or delete it to have a new CA made, which replaces every tenant's pods", namespace, SecretName, err)
	}
	return &CA{ca, keys.Pair(Pair).Cert}, nil
}
