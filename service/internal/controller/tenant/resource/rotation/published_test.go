package rotation

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestAggregatedServersLoseTheOldFrontProxyCA(t *testing.T) {
	w := tt.NewWorld(t)
	after(v1alpha1.Rotation{FrontProxy: 1}, 3)(w)
	record, old := w.Context().Record, w.Keyring().Data
	stored := func(name string) (string, []byte) {
		value, err := json.Marshal(corev1.ConfigMap{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: name},
			Data: map[string]string{
				"client-ca-file": string(old["ca.crt"]), "other": "kept",
				"requestheader-client-ca-file": string(old["front-proxy-ca.crt"]) + string(record.Keys["front-proxy-ca.crt"]),
			},
		})
		w.Must(err)
		return record.Prefix + "/configmaps/kube-system/" + name, value
	}
	name, value := stored(published)
	longerName, longerValue := stored(published + "-of-the-user")
	w.Store.Rewritable = map[string][]byte{name: value, longerName: longerValue}

	w.Store.Down = true
	testenv.Equal(t, "writes while the old CA is published", nil, w.Call(method(w)).Result.Writes)
	w.Store.Down = false
	testenv.Equal(t, "conditions", tt.Conditions{"Rotating": "False Rotated"}, w.Call(method(w)).Result.Conditions)

	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(w.Store.Rewritable[name], nil, nil)
	w.Must(err)
	testenv.Equal(t, "entries", map[string]string{
		"client-ca-file": string(old["ca.crt"]), "other": "kept", "requestheader-client-ca-file": string(record.Keys["front-proxy-ca.crt"]),
	}, object.(*corev1.ConfigMap).Data)
	testenv.Equal(t, "another ConfigMap", longerValue, w.Store.Rewritable[longerName])
}
