// Package bootstraptoken makes the tokens with which kubeadm joins a tenant.
package bootstraptoken

import (
	"crypto/rand"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kubernetes fixes the form: these many lower-case letters and digits.
const (
	IDLength     = 6
	secretLength = 16
)

// Token is a bootstrap token. Its ID is public: cluster-info shows it to anyone.
type Token struct {
	ID, Secret string
	Expires    time.Time
}

// New returns a random token.
func New(expires time.Time) Token {
	text := strings.ToLower(rand.Text())
	return Token{ID: text[:IDLength], Secret: text[IDLength : IDLength+secretLength], Expires: expires}
}

// String returns the token as kubeadm takes it.
func (t Token) String() string { return t.ID + "." + t.Secret }

// Name is that of the token's Secret.
func (t Token) Name() string { return "bootstrap-token-" + t.ID }

// Object returns the Secret that makes the token work.
func (t Token) Object(description string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: t.Name(), Namespace: metav1.NamespaceSystem},
		Type:       corev1.SecretTypeBootstrapToken,
		StringData: map[string]string{
			"description":                    description,
			"token-id":                       t.ID,
			"token-secret":                   t.Secret,
			"expiration":                     t.Expires.UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"usage-bootstrap-signing":        "true",
			"auth-extra-groups":              "system:bootstrappers:kubeadm:default-node-token",
		},
	}
}
