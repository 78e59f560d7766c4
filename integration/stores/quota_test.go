//go:build e2e

package stores_test

import (
	"errors"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/integration/internal/e2e"
)

func TestQuotaWithoutTheOperator(t *testing.T) {
	const quota = 16 << 20
	blue := e2e.Create(t, e2e.Namespace(t, "quota"), "blue", onStore("default"), func(s *spec) { s.DataStore.Quota = new(resource.MustParse("16Mi")) }).Enter(t)
	store, maps := e2e.DialStore(t, "default"), blue.API.CoreV1().ConfigMaps("default")
	scale := func(replicas string) {
		e2e.Kubectl(t, "-n", e2e.System, "scale", "deployment/berth", "--replicas="+replicas)
	}
	scale("0")
	e2e.Eventually(t, "the operator to go", func() error {
		return e2e.Same("", e2e.Kubectl(t, "-n", e2e.System, "get", "pods", "-o", "name", "-l", "app.kubernetes.io/component=operator"))
	})
	create := func() error {
		object := &corev1.ConfigMap{BinaryData: map[string][]byte{"a": make([]byte, 200_000)}}
		object.GenerateName, object.Labels = "filler-", map[string]string{"filler": "true"}
		_, err := maps.Create(t.Context(), object, metav1.CreateOptions{})
		return err
	}
	var writers sync.WaitGroup
	refusals := make([]error, 4)
	for i := range refusals {
		writers.Go(func() {
			for refusals[i] == nil {
				refusals[i] = create()
			}
		})
	}
	writers.Wait()
	all, err := store.Get(t.Context(), blue.Status.DataStore.Prefix+"/", clientv3.WithPrefix())
	e2e.Must(t, err)
	stored := 0
	for _, kv := range all.Kvs {
		stored += len(kv.Key) + len(kv.Value)
	}
	t.Logf("four writers stop at %.1f%% of the quota: %v", 100*float64(stored)/quota, refusals[0])
	for _, err := range refusals {
		e2e.Must(t, errors.Join(e2e.Refused(err, "storage quota of 16Mi", "it stores"), e2e.Same(true, stored > quota*9/10 && stored < quota*11/10)))
	}
	blue.Kubectl(t, "delete", "configmaps", "-l", "filler", "--wait=false")
	e2e.Must(t, create())
	scale("1")
	blue.Delete(t)
}
