//go:build e2e

package recovery_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestInterruptedRestore(t *testing.T) {
	const objects = 2000
	namespace, s3 := e2e.Namespace(t, "interrupted-"+rand.String(5)), e2e.StartS3(t)
	other := &v1alpha1.DataStore{ObjectMeta: e2e.Named("", namespace)}
	other.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{Replicas: 1}
	tenant := e2e.Create(t, namespace, "blue", onStore("default"), backedUpTo(s3.Destination(t, namespace)), func(s *spec) {
		s.DeletionPolicy = v1alpha1.DeletionPolicyPurge
	})
	config, home := tenant.AwaitReady(t).Config(t), e2e.DialStore(t, "default")
	e2e.Must(t, e2e.Management.Create(t.Context(), other))
	t.Cleanup(func() {
		e2e.Must(t, e2e.Management.Delete(context.Background(), tenant.TenantCluster))
		e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(context.Background(), other) })
	})
	id, prefix := tenant.Status.ID, tenant.Status.DataStore.Prefix
	storeConfigMaps(t, home, prefix, 0, objects)
	tenant.Berth(t, "backup", "--name", "good")
	e2e.Must(t, e2e.Write(t, config, "later", "written"))

	slow := startHalfway(t, s3.Endpoint)
	source := &v1alpha1.BackupSource{Destination: s3.Destination(t, namespace), Location: backupLocation(t, namespace, "good")}
	source.Destination.S3.Endpoint = slow.URL
	staged := e2e.Traces{Data: true, Record: true}
	away := e2e.DialStore(t, other.Name)
	stuck := func(name string) *v1alpha1.TenantRestore {
		// The first reading verifies, and the second copies.
		slow.countdown.Store(2)
		restore := startRestore(t, tenant, name, v1alpha1.TenantRestoreSpec{Source: source, DataStoreName: other.Name})
		e2e.Eventually(t, "a part of the copy", func() error { return e2e.Same(staged, away.Traces(t, id)) })
		e2e.Must(t, errors.Join(e2e.Same(v1alpha1.RestoreCopying, e2e.Get(t, restore).Status.Step), e2e.Same(0, len(tenant.Pods(t)))))
		tenant.SkipPast()
		return restore
	}

	t.Log("a restore that is deleted while it copies leaves the old data")
	deleted := stuck("deleted")
	e2e.Must(t, e2e.Management.Delete(t.Context(), deleted))
	e2e.AwaitGone(t, deleted)
	tenant.AwaitReady(t)
	e2e.Must(t, errors.Join(e2e.Holds(t, config, "later", "written"), e2e.Same(e2e.Traces{}, away.Traces(t, id))))

	t.Log("a restore whose operator is killed while it copies finishes")
	killed := stuck("killed")
	for _, pod := range e2e.OperatorPods(t) {
		e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), pod.Namespace, pod.Name, "operator", syscall.SIGKILL))
	}
	awaitRestore(t, killed, v1alpha1.TaskComplete, "Ready=True/Complete", "DataStore "+other.Name)
	e2e.Must(t, e2e.Refused(e2e.Holds(t, config, "later", "written"), "not found"))
	e2e.Must(t, e2e.Same(int64(objects), servedConfigMaps(t, config)))

	t.Log("the tenant has moved")
	moved := e2e.Get(t, tenant.DeepCopy())
	e2e.Must(t, errors.Join(e2e.Same(other.Name, moved.Spec.DataStore.Name), e2e.Same(killed.Status.DataStore, moved.Status.DataStore)))
	e2e.Must(t, e2e.Same(e2e.Traces{Data: true, Record: true}, home.Traces(t, id)))

	t.Log("it can go back to the older store")
	back := startRestore(t, tenant, "back", v1alpha1.TenantRestoreSpec{BackupName: "good", DataStoreName: "default"})
	awaitRestore(t, back, v1alpha1.TaskComplete, "Ready=True/Complete", "DataStore default")
}

// halfway stands before an S3 server. The download that brings countdown to zero hangs in its middle.
type halfway struct {
	*httptest.Server
	countdown atomic.Int32
}

func startHalfway(t *testing.T, endpoint string) *halfway {
	target, err := url.Parse(endpoint)
	e2e.Must(t, err)
	h, proxy := &halfway{}, httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval = -1
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodGet && h.countdown.Add(-1) == 0 {
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(io.LimitReader(response.Body, response.ContentLength/2), hanging(response.Request.Context().Done())), response.Body}
		}
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", e2e.TestAddress+":0")
	e2e.Must(t, err)
	h.Server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: proxy}}
	h.Start()
	t.Cleanup(func() { h.CloseClientConnections(); h.Close() })
	return h
}

type hanging <-chan struct{}

func (h hanging) Read([]byte) (int, error) {
	<-h
	return 0, context.Canceled
}
