//go:build e2e

package bench_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	perNamespace = 100
	// noPods names a ResourceQuota. A fault that woke every copy would otherwise bring the machine down.
	noPods = "no-pods"
)

func copyName(number int) types.NamespacedName {
	return types.NamespacedName{Namespace: fmt.Sprint("fleet-", number/perNamespace), Name: fmt.Sprint("copy-", number)}
}

// copySleeper makes sleepers that have never run. Each is created hibernated, so that the operator makes its own keys, Secrets, Services
// and records in the store. Then, with the operator stopped, it gets copies of what the model's run has left: the status, the Deployment and the NetworkPolicy.
func copySleeper(b *testing.B, model *v1alpha1.TenantCluster, from, to int) {
	for start := from; start < to; start += perNamespace {
		createHibernated(b, model.Spec, start)
	}
	left := []client.Object{
		e2e.Get(b, &appsv1.Deployment{ObjectMeta: e2e.Named(model.Namespace, model.Name+"-"+model.Status.ID)}),
		e2e.Get(b, &networkingv1.NetworkPolicy{ObjectMeta: e2e.Named(model.Namespace, model.Name+"-"+model.Status.ID)}),
	}
	operator := &e2e.OperatorPods(b)[0]
	e2e.Kubectl(b, "scale", "deployment/berth", "-n", e2e.System, "--replicas=0")
	e2e.AwaitGone(b, operator)
	var group errgroup.Group
	group.SetLimit(4)
	for number := from; number < to; number++ {
		group.Go(func() error { return copyRun(b.Context(), model, left, copyName(number)) })
	}
	e2e.Must(b, group.Wait())
	e2e.Kubectl(b, "scale", "deployment/berth", "-n", e2e.System, "--replicas=1")
	awaitPasses(b, to)
	for start := 0; start < to; start += perNamespace {
		awaitNamespace(b, copyName(start).Namespace, "Sleeping=True/Idle", "Reconciling=False/Reconciled")
	}
}

func createHibernated(b *testing.B, spec v1alpha1.TenantClusterSpec, first int) {
	namespace := copyName(first).Namespace
	quota := corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}}
	e2e.Must(b, e2e.Management.Create(b.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", namespace)}))
	e2e.Must(b, e2e.Management.Create(b.Context(), &corev1.ResourceQuota{ObjectMeta: e2e.Named(namespace, noPods), Spec: quota}))
	// To make an RSA key for each would take a third of the time.
	signing := &corev1.Secret{ObjectMeta: e2e.Named(namespace, "signing"), Data: map[string][]byte{"sa.key": signingKey(b)}}
	e2e.Must(b, e2e.Management.Create(b.Context(), signing))
	spec.Hibernated, spec.Certificates.ServiceAccountKeySecretName = true, signing.Name
	for i := range perNamespace {
		e2e.Must(b, e2e.Management.Create(b.Context(), &v1alpha1.TenantCluster{ObjectMeta: e2e.Named(namespace, copyName(first+i).Name), Spec: spec}))
	}
	awaitNamespace(b, namespace, "CertificatesReady=True/Available", "EndpointAvailable=True/Available")
}

func signingKey(b *testing.B) []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	e2e.Must(b, err)
	text, err := keyutil.MarshalPrivateKeyToPEM(key)
	e2e.Must(b, err)
	return text
}

func copyRun(ctx context.Context, model *v1alpha1.TenantCluster, left []client.Object, name types.NamespacedName) error {
	tenant := &v1alpha1.TenantCluster{ObjectMeta: e2e.Named(name.Namespace, name.Name)}
	asModel := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"hibernated": null, "certificates": null}}`))
	if err := e2e.Management.Patch(ctx, tenant, asModel); err != nil {
		return err
	}
	renamed := strings.NewReplacer(model.Name, name.Name, model.Namespace, name.Namespace, string(model.UID), string(tenant.UID),
		model.Status.ID, tenant.Status.ID, model.Status.Endpoint.ClusterIP, tenant.Status.Endpoint.ClusterIP)
	convert := func(from, to any) error {
		text, err := json.Marshal(from)
		return errors.Join(err, json.Unmarshal([]byte(renamed.Replace(string(text))), to))
	}
	tenant.Status = v1alpha1.TenantClusterStatus{}
	err := errors.Join(convert(model.Status, &tenant.Status), e2e.Management.Status().Update(ctx, tenant))
	for _, object := range left {
		next := object.DeepCopyObject().(client.Object)
		err = errors.Join(err, convert(object, next))
		next.SetResourceVersion("")
		next.SetManagedFields(nil)
		err = errors.Join(err, e2e.Management.Create(ctx, next, client.FieldOwner("berth")))
	}
	return err
}
