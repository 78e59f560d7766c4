//go:build e2e

// Package stores_test has tenants share stores, fill their quotas, and move between etcd and PostgreSQL.
package stores_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/postgrestest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestMain(m *testing.M) {
	e2e.Suite{Prepare: func(ctx context.Context, _ *sandbox.Sandbox) error { return sandbox.PreparePostgres(ctx) }}.Main(m)
}

type spec = v1alpha1.TenantClusterSpec

func onStore(name string) func(*spec) {
	return func(s *spec) { s.DataStore.Name = name }
}

func managedStore(t *testing.T, name string) *v1alpha1.DataStore {
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: DataStore, metadata: {name: %s}, spec: {etcd: {managed: {replicas: 1}}}}`, name)
	return &v1alpha1.DataStore{ObjectMeta: e2e.Named("", name)}
}

// postgresStore saves its URL as an editor does, with a newline.
func postgresStore(t *testing.T, name string) (store *v1alpha1.DataStore, url string) {
	url = postgrestest.Start(t, e2e.TestAddress).Database(t)
	e2e.Kubectl(t, "-n", e2e.System, "create", "secret", "generic", name, "--from-literal=url="+url+"\n")
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: DataStore, metadata: {name: %s}, spec: {postgres: {credentialsSecretName: %[1]s}}}`, name)
	return &v1alpha1.DataStore{ObjectMeta: e2e.Named("", name)}, url
}

func deleteStore(t *testing.T, store *v1alpha1.DataStore) {
	e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(t.Context(), store) })
}

func podStarts(t *testing.T, tenant *e2e.Tenant) map[string]int32 {
	starts := map[string]int32{}
	for _, pod := range tenant.Pods(t) {
		starts[pod.Name] = e2e.Restarts([]corev1.Pod{pod})
	}
	return starts
}
