//go:build e2e

package tenants_test

import (
	"bytes"
	"crypto/tls"
	"errors"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestIsolation(t *testing.T) {
	one := e2e.Create(t, e2e.Namespace(t, "a-b"), "c")
	other := e2e.Create(t, e2e.Namespace(t, "a"), "b-c")
	const plain = "a value that must not be in etcd"
	e2e.Must(t, e2e.Write(t, one.AwaitReady(t).Config(t), "same-name", plain))
	e2e.Must(t, e2e.Write(t, other.AwaitReady(t).Config(t), "same-name", "another value"))
	root := e2e.DialStore(t, "default")
	files := func(tenant *e2e.Tenant) map[string][]byte {
		return e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Service(t).Name+"-pki")}).Data
	}

	t.Run("keys are separate", func(t *testing.T) {
		theirs := files(other)
		for name, content := range files(one) {
			if secret := strings.HasSuffix(name, ".key") || name == "encryption.json"; secret && bytes.Equal(content, theirs[name]) {
				t.Errorf("both tenants have the same %s", name)
			}
		}
	})

	t.Run("a kubeconfig is refused by another tenant", func(t *testing.T) {
		config := one.Config(t)
		config.Host = other.Config(t).Host
		e2e.Must(t, e2e.Refused(e2e.Holds(t, config, "same-name", ""), "unknown authority"))
		config.CAData = other.Config(t).CAData
		if err := e2e.Holds(t, config, "same-name", ""); !apierrors.IsUnauthorized(err) && !apierrors.IsForbidden(err) {
			t.Errorf("want the credential refused, got %v", err)
		}
	})

	t.Run("a store credential reaches only its own prefix", func(t *testing.T) {
		certificate, err := tls.X509KeyPair(files(one)["store-client.crt"], files(one)["store-client.key"])
		e2e.Must(t, err)
		etcd, ctx := e2e.DialProxy(t, "default", certificate), t.Context()
		own, err := etcd.Get(ctx, one.Status.DataStore.Prefix+"/", clientv3.WithPrefix(), clientv3.WithCountOnly())
		e2e.Must(t, errors.Join(err, e2e.Same(true, own.Count > 0)))

		for _, prefix := range []string{other.Status.DataStore.Prefix, "/", "berth/"} {
			_, readErr := etcd.Get(ctx, prefix, clientv3.WithPrefix())
			absent := clientv3.Compare(clientv3.ModRevision(prefix+"/x"), "=", 0)
			_, writeErr := etcd.Txn(ctx).If(absent).Then(clientv3.OpPut(prefix+"/x", "x")).Commit()
			_, deleteErr := etcd.Txn(ctx).If(absent).Then(clientv3.OpDelete(prefix + "/x")).Commit()
			watched := <-etcd.Watch(ctx, prefix, clientv3.WithPrefix(), clientv3.WithRev(1))
			for _, err := range []error{readErr, writeErr, deleteErr, watched.Err()} {
				e2e.Must(t, e2e.Refused(err, "outside this tenant's prefix"))
			}
		}
		_, err = etcd.Compact(ctx, own.Header.Revision)
		e2e.Must(t, e2e.Refused(err, "Unimplemented"))
	})

	t.Run("a Secret is encrypted at rest", func(t *testing.T) {
		stored, err := root.Get(t.Context(), one.Status.DataStore.Prefix+"/secrets/default/same-name")
		e2e.Must(t, errors.Join(err, e2e.Same(1, len(stored.Kvs))))
		if value := string(stored.Kvs[0].Value); !strings.HasPrefix(value, "k8s:enc:secretbox:v1:") || strings.Contains(value, plain) {
			t.Errorf("etcd holds %q", value)
		}
	})

	t.Run("deleting a namespace purges its tenant and no other", func(t *testing.T) {
		one.Edit(t, `{"deletionPolicy": "Purge"}`)
		namespace := &corev1.Namespace{ObjectMeta: e2e.Named("", one.Namespace)}
		e2e.Must(t, e2e.Management.Delete(t.Context(), namespace))
		e2e.AwaitGone(t, namespace)
		awaitNothingLeft(t, one)
		e2e.Must(t, e2e.Holds(t, other.Config(t), "same-name", "another value"))
		e2e.Must(t, e2e.Same(e2e.Traces{Data: true, Record: true, User: true}, root.Traces(t, other.Status.ID)))
		e2e.Must(t, e2e.Same([]v1alpha1.TenantPhase{"Provisioning", "Ready"}, other.Phases()))
	})
}
