package check

import (
	"context"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

const (
	nameLabel      = "app.kubernetes.io/name"
	componentLabel = "app.kubernetes.io/component"
	versionLabel   = "app.kubernetes.io/version"
)

// fact is something read from the cluster, or why it could not be.
type fact[T any] struct {
	value T
	err   error
}

// facts is all that the checks decide on.
type facts struct {
	server    string
	version   fact[version.Info]
	kinds     fact[metav1.APIResourceList]
	classes   fact[storagev1.StorageClassList]
	nodes     fact[corev1.NodeList]
	operators fact[appsv1.DeploymentList]
	policies  fact[admissionv1.ValidatingAdmissionPolicyList]
	stores    fact[v1alpha1.DataStoreList]
	tenants   fact[v1alpha1.TenantClusterList]
}

func gather(ctx context.Context, cluster *kube.Cluster) *facts {
	f := &facts{server: cluster.Server}
	err := cluster.GetPath(ctx, "/version", &f.version.value)
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("%s does not answer as a Kubernetes API server; check the server in your kubeconfig", cluster.Server)
	}
	if f.version.err = cluster.Explain(err); err != nil {
		return f
	}

	// A kind that the server lacks has no objects, which is a finding and no obstacle.
	explain := func(err error) error {
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cluster.Explain(err)
	}
	var reads sync.WaitGroup
	list := func(into client.ObjectList, err *error, options ...client.ListOption) {
		reads.Go(func() { *err = explain(cluster.List(ctx, into, options...)) })
	}
	list(&f.classes.value, &f.classes.err)
	list(&f.nodes.value, &f.nodes.err)
	list(&f.operators.value, &f.operators.err, client.MatchingLabels{nameLabel: "berth", componentLabel: "operator"})
	list(&f.policies.value, &f.policies.err, client.MatchingLabels{nameLabel: "berth"})
	list(&f.stores.value, &f.stores.err)
	list(&f.tenants.value, &f.tenants.err)
	f.kinds.err = explain(cluster.GetPath(ctx, "/apis/"+v1alpha1.GroupVersion.String(), &f.kinds.value))
	reads.Wait()
	return f
}
