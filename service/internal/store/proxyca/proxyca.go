// Package proxyca has the one CA that signs for all stores' proxies and their clients. So a tenant keeps its certificate when it moves.
package proxyca

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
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

// Read returns the CA, which the first DataStore makes.
func Read(ctx context.Context, objects owned.Objects, namespace string, now time.Time) (*CA, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: SecretName}}
	if found, err := objects.Find(ctx, secret); err != nil {
		return nil, err
	} else if !found {
		return nil, chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the CA of the stores' proxies, Secret %s/%s", namespace, SecretName)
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
