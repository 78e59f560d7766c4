package stage

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/testenv"
)

func TestConversion(t *testing.T) {
	secret := func(kind corev1.SecretType, data map[string][]byte) []byte {
		var stored bytes.Buffer
		object := &corev1.Secret{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Name: "s", UID: "uid"}, Type: kind, Data: data,
		}
		if err := secretEncoder.Encode(object, &stored); err != nil {
			t.Fatal(err)
		}
		return stored.Bytes()
	}
	data := map[string][]byte{"token": []byte("signed"), "ca.crt": []byte("old"), "namespace": []byte("default")}
	token, bootstrap, opaque := secret(corev1.SecretTypeServiceAccountToken, data), secret(corev1.SecretTypeBootstrapToken, data),
		secret(corev1.SecretTypeOpaque, data)
	text := []byte("text")
	for name, c := range map[string]struct{ given, own, foreign []byte }{
		"/secrets/default/token": {
			token, token, secret(corev1.SecretTypeServiceAccountToken, map[string][]byte{"namespace": []byte("default")}),
		},
		"/secrets/kube-system/bootstrap-token-abcdef":                {bootstrap, bootstrap, nil},
		"/secrets/kube-system/konnectivity-agent":                    {opaque, opaque, nil},
		"/secrets/default/konnectivity-agent":                        {opaque, opaque, opaque},
		"/configmaps/kube-public/cluster-info":                       {text, text, nil},
		"/configmaps/kube-system/extension-apiserver-authentication": {text, text, nil},
		"/leases/kube-system/kube-scheduler":                         {text, nil, nil},
		"/certificatesigningrequests/node":                           {text, text, nil},
		"/leases/default/kube-scheduler":                             {text, text, text},
	} {
		stored := c.given
		if strings.HasPrefix(name, secretbox.Secrets) {
			stored = rt.EncryptionKey(1).Seal(stored)
		}
		for foreign, want := range map[bool][]byte{false: c.own, true: c.foreign} {
			var got []byte
			if value, ok := (conversion{from: secretbox.Keys{rt.EncryptionKey(1)}, to: rt.EncryptionKey(2), foreign: foreign}).apply(entry(name, stored)); ok {
				got, _, _ = secretbox.Keys{rt.EncryptionKey(2)}.Open(value)
			}
			testenv.Equal(t, fmt.Sprint(name, ", foreign ", foreign), want, got)
		}
	}
}
