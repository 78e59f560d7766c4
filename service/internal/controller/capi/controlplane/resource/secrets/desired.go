package secrets

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// These stop a move that the chart's admission policy does not recognise. It would delete this cluster, and leave its data behind.
// clusterctl heeds the annotation only on an object that it moves, which the label makes the Secret.
const (
	blockMove = "clusterctl.cluster.x-k8s.io/block-move"
	moveLabel = "clusterctl.cluster.x-k8s.io/move"
)

func desired(tenant *v1alpha1.TenantCluster, record *tenantrecord.Record) ([]*corev1.Secret, error) {
	cluster := client.ObjectKeyFromObject(tenant)
	kubeconfig, err := record.Keyring().Kubeconfig(record.Tenant(), tenant.Status.Endpoint)
	// In a rotation a joining node must accept either CA. The signer's is first, and so pairs with the key.
	ca := secret(cluster, "ca", map[string][]byte{corev1.TLSCertKey: keyring.TrustedCAs(record.Keys), corev1.TLSPrivateKeyKey: record.Keys.Pair(keyring.CA).Key})
	ca.Labels[moveLabel] = ""
	ca.Annotations = map[string]string{blockMove: "The cluster's data is in this management cluster. Move it by backup and restore."}
	return []*corev1.Secret{ca, secret(cluster, "kubeconfig", map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig})}, err
}

func secret(cluster types.NamespacedName, purpose string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster.Namespace, Name: cluster.Name + "-" + purpose, Labels: map[string]string{clusterv1.ClusterNameLabel: cluster.Name},
		},
		Type: clusterv1.ClusterSecretType, Data: data,
	}
}
