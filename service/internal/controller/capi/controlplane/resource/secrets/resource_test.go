package secrets

import (
	"cmp"
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// calling returns each Secret of the contract's type and label, with its CAs and its CA key.
func calling(deleting bool) func(*ct.World) ([]string, []*chain.Error) {
	return func(w *ct.World) (found []string, errs []*chain.Error) {
		r, err := New(Config{Objects: w.Objects, Records: w.Records()})
		w.Must(err)
		if errs = ft.Call(w.World, w.PlaneContext(), r.EnsureCreated); deleting {
			errs = ft.Call(w.World, w.PlaneContext(), r.EnsureDeleted)
		}
		var list corev1.SecretList
		w.Must(w.Direct.List(context.Background(), &list, client.MatchingLabels{clusterv1.ClusterNameLabel: "blue"}))
		for _, s := range list.Items {
			if config, err := clientcmd.Load(s.Data["value"]); s.Type == "cluster.x-k8s.io/secret" && err == nil {
				cluster := cmp.Or(config.Clusters[config.CurrentContext], &clientcmdapi.Cluster{})
				found = append(found, fmt.Sprintf("%s %s%s%s%s", s.Name, s.Data["tls.crt"], s.Data["tls.key"], cluster.CertificateAuthorityData, cluster.Server))
			}
		}
		return found, errs
	}
}

func foreign(w *ct.World) {
	w.Others = append(w.Others, &corev1.Secret{ObjectMeta: ct.Named("blue-ca", "", ""), Type: clusterv1.ClusterSecretType})
}

func TestEnsureCreated(t *testing.T) {
	waits := []string{"waiting Provisioning"}
	ct.Run(t, calling(false), ct.Cases[[]string]{
		"they have the Cluster's name": {State: []string{"blue-ca signer;key", "blue-kubeconfig signer;https://[fd00::1]:6443"}},
		"a rotation has both CAs": {
			Given: func(w *ct.World) { w.Record.Keys["ca-other.crt"] = []byte("other;") },
			State: []string{"blue-ca signer;other;key", "blue-kubeconfig signer;other;https://[fd00::1]:6443"},
		},
		"none without keys":        {Given: func(w *ct.World) { w.Record = nil }, Want: waits},
		"none without an address":  {Given: func(w *ct.World) { w.Tenant.Status.KubeconfigSecretName = "" }, Want: waits},
		"a user's is not replaced": {Given: foreign, State: []string{"blue-ca "}, Want: []string{"invalid NameTaken"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[[]string]{"both go": {}, "a user's stays": {Given: foreign, State: []string{"blue-ca "}}})
}
