//go:build apiserver

package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	home        = "berth-system"
	waitTimeout = time.Minute
)

// One real API server, with the chart installed, serves every test in turn. No pod ever runs in it.
var (
	assets      = os.Getenv("KUBEBUILDER_ASSETS")
	adminConfig *rest.Config
	admin       client.Client
)

func TestMain(m *testing.M) {
	if err := withCluster(func() { m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withCluster(tests func()) (err error) {
	if assets == "" {
		return errors.New("KUBEBUILDER_ASSETS must name a folder with etcd, kube-apiserver, kubectl and helm; run make test-api")
	}
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	environment := &envtest.Environment{
		UseExistingCluster:       new(false),
		CRDDirectoryPaths:        []string{chart + "/templates/crds"},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: 2 * waitTimeout,
		ControlPlaneStopTimeout:  waitTimeout,
	}
	defer func() { err = errors.Join(err, environment.Stop()) }()
	if adminConfig, err = environment.Start(); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	if admin, err = client.New(adminConfig, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict}); err != nil {
		return err
	}
	if err := install(context.Background()); err != nil {
		return err
	}
	if err := simulateProxy(context.Background()); err != nil {
		return err
	}
	tests()
	return nil
}

// simulateProxy makes a ready pod for the proxy of the store "main". Nothing runs in it.
func simulateProxy(ctx context.Context) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "proxy", Labels: storekey.Owner("main").Labels(storekey.ProxySelector("main"))}}
	pod.Spec.Containers = []corev1.Container{{Name: "proxy", Image: "simulated"}}
	if err := admin.Create(ctx, pod); err != nil {
		return err
	}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return admin.Status().Update(ctx, pod)
}

// newNamespace also has every tenant, store and key removed when the test ends, since an operator sees them all.
func newNamespace(t *testing.T) string {
	t.Helper()
	name := "test-" + strings.ToLower(rand.Text()[:8])
	must(t, admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	t.Cleanup(func() { sweep(t) })
	return name
}

func sweep(t *testing.T) {
	ctx := context.WithoutCancel(t.Context())
	remove := func(object client.Object, unguard string) {
		must(t, client.IgnoreNotFound(admin.Patch(ctx, object, merge(unguard))))
		must(t, client.IgnoreNotFound(admin.Delete(ctx, object)))
	}
	var tenants v1alpha1.TenantClusterList
	must(t, admin.List(ctx, &tenants))
	for i := range tenants.Items {
		remove(&tenants.Items[i], `{"metadata":{"finalizers":null},"spec":{"deletionProtection":false}}`)
	}
	var stores v1alpha1.DataStoreList
	must(t, admin.List(ctx, &stores))
	for i := range stores.Items {
		must(t, admin.Status().Patch(ctx, &stores.Items[i], merge(`{"status":{"tenants":0,"retainedTenants":0}}`)))
		remove(&stores.Items[i], `{"metadata":{"finalizers":null}}`)
	}
	must(t, admin.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(home)))
	must(t, admin.DeleteAllOf(ctx, &corev1.Service{}, client.InNamespace(home), client.HasLabels{v1alpha1.TenantIDLabel}))
	var entries v1alpha1.DeletedTenantList
	must(t, admin.List(ctx, &entries))
	for i := range entries.Items {
		must(t, client.IgnoreNotFound(admin.Delete(ctx, &entries.Items[i])))
	}
}

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

func reload(t *testing.T, object client.Object) error {
	return admin.Get(t.Context(), client.ObjectKeyFromObject(object), object)
}

// eventually waits until check returns nil.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// refusal returns nil if err holds all of words.
func refusal(err error, words ...string) error {
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			return fmt.Errorf("want a refusal with %q, got %v", word, err) //nolint:errorlint // err may be nil.
		}
	}
	return nil
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
