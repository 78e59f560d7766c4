package join

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/cli/internal/inside"
)

const (
	secretsPath     = "/api/v1/namespaces/kube-system/secrets"
	clusterInfoPath = "/api/v1/namespaces/kube-public/configmaps/cluster-info"
)

// token is a bootstrap token. Its id is public: cluster-info shows it to anyone.
type token struct {
	id, secret string
	expires    time.Time
}

func newToken(expires time.Time) token {
	// Kubernetes fixes the form: 6 and 16 lower-case letters and digits.
	text := strings.ToLower(rand.Text())
	return token{id: text[:6], secret: text[6:22], expires: expires}
}

// publish returns once kubeadm can use the token to verify cluster-info. A token that never gets
// that far is taken back.
func (t token) publish(ctx context.Context, api *inside.Client, patience time.Duration) error {
	if err := api.Create(ctx, secretsPath, t.object()); err != nil {
		return t.conceal(err)
	}
	_, err := inside.Await(ctx, api, clusterInfoPath, "its signature in kube-public/cluster-info", patience,
		func(info *corev1.ConfigMap) bool { return info.Data["jws-kubeconfig-"+t.id] != "" })
	if err == nil {
		return nil
	}
	if left := api.Discard(ctx, secretsPath+"/"+t.name()); left != nil {
		err = fmt.Errorf("%w\nThe unused token stays until it expires: %w", err, left)
	}
	return t.conceal(err)
}

func (t token) name() string { return "bootstrap-token-" + t.id }

func (t token) object() *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: t.name(), Namespace: metav1.NamespaceSystem},
		Type:       corev1.SecretTypeBootstrapToken,
		StringData: map[string]string{
			"description":                    "Made by berth join-command.",
			"token-id":                       t.id,
			"token-secret":                   t.secret,
			"expiration":                     t.expires.UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"usage-bootstrap-signing":        "true",
			"auth-extra-groups":              "system:bootstrappers:kubeadm:default-node-token",
		},
	}
}

// conceal takes the secret out of err, since an admission webhook may quote what it refuses.
func (t token) conceal(err error) error {
	encoded := base64.StdEncoding.EncodeToString([]byte(t.secret))
	return errors.New(strings.NewReplacer(t.secret, "<hidden>", encoded, "<hidden>").Replace(err.Error()))
}
