package rotation

import (
	"bytes"
	"context"
	"encoding/pem"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/kube/naming"
)

// published names the ConfigMap of kube-system from which aggregated API servers learn whom to trust.
const published = "extension-apiserver-authentication"

const publishedRetry = 2 * time.Second

// dropPublishedCAs takes out of that ConfigMap each CA that the pods no longer trust, and reports whether that is done. An API server
// only ever adds to it, and a restore brings back an older one. It writes to the store itself, where no webhook can refuse the change.
func (r *Resource) dropPublishedCAs(ctx context.Context, cc *controllercontext.Context) bool {
	record := cc.Record
	var never v1alpha1.KeyRotation
	if state := record.Rotation; state.CA == never && state.FrontProxy == never && state.Kubeconfigs == never {
		return true
	}
	trusted := map[string][]byte{
		"client-ca-file":               keyring.ClientCAs(record.Keys),
		"requestheader-client-ca-file": record.Keys.Trusted(key.FrontProxyCA, key.OtherFrontProxyCA),
	}
	digest := naming.Digest(16, record.DataStore, record.Prefix, trusted)
	if done, _ := r.published.Load(cc.Name()); done == digest {
		return true
	}
	var contended bool
	err := cc.Store.Rewrite(ctx, record.Prefix+"/configmaps/kube-system/"+published, func(value []byte) []byte { return keepTrusted(value, trusted) })
	if err == nil {
		// Rewrite gives way to a write that comes between, so only a second look is proof.
		err = cc.Store.Rewrite(ctx, record.Prefix+"/configmaps/kube-system/"+published, func(value []byte) []byte {
			contended = contended || keepTrusted(value, trusted) != nil
			return nil
		})
	}
	if cc.Report(err); err != nil || contended {
		cc.RequeueAfter(publishedRetry)
		return false
	}
	r.published.Store(cc.Name(), digest)
	return true
}

// keepTrusted returns the stored ConfigMap without other certificates than the trusted ones, or nil if there is nothing to change.
func keepTrusted(value []byte, trusted map[string][]byte) []byte {
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil)
	configMap, ok := object.(*corev1.ConfigMap)
	if err != nil || !ok || configMap.Name != published {
		return nil
	}
	before := maps.Clone(configMap.Data)
	for entry, bundle := range trusted {
		for block, rest := pem.Decode([]byte(before[entry])); block != nil; block, rest = pem.Decode(rest) {
			if !bytes.Contains(bundle, pem.EncodeToMemory(block)) {
				configMap.Data[entry] = string(bundle)
			}
		}
	}
	if maps.Equal(before, configMap.Data) {
		return nil
	}
	configMap.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	changed, _ := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), configMap) // What was decoded can be encoded.
	return changed
}
