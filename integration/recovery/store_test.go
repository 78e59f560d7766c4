//go:build e2e

package recovery_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestStore(t *testing.T) {
	// Last of all, so that only the default store rolls back.
	imageChanged := false
	t.Cleanup(func() {
		if imageChanged {
			e2e.Must(t, e2e.UpgradeChart("--reuse-values", "--set", "images.etcd="))
			awaitEveryStoreOn(t, sandbox.EtcdImage)
		}
	})
	s := startCaredStore(t, "1Gi")
	e2e.Must(t, e2e.Same(s.CreationTimestamp.UnixMicro(), s.Status.InitialRevision))
	witness := e2e.StartWitness(t, s.tenant)

	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"one member grows to three", s.grow},
		{"a member is lost with its volume", s.loseMember},
		{"every pod is killed", s.killAll},
		{"a new image rolls out", func(t *testing.T) {
			imageChanged = true
			s.rollImage(t)
		}},
		{"a certificate near its end is renewed", s.renewCertificate},
	} {
		if !t.Run(stage.name, func(t *testing.T) {
			stage.run(t)
			s.awaitWhole(t, 3)
			since := time.Now()
			e2e.Eventually(t, "the tenant to take writes", func() error { return witness.WellSince(since) })
			s.expectSameData(t)
			witness.ExpectWrites(t)
		}) {
			return
		}
	}
	witness.Stop()
	s.tenant.Delete(t)
	t.Run("a store without volumes does not start empty", s.loseAll)
}

func (s *caredStore) grow(t *testing.T) {
	first := s.readyPods(t)[0]
	e2e.Patch(t, s.DataStore, `{"spec": {"etcd": {"managed": {"replicas": 3}}}}`)
	s.awaitWhole(t, 3)
	pods := s.readyPods(t)
	e2e.Must(t, errors.Join(e2e.Same(first.UID, pods[0].UID), e2e.Same(0, e2e.Restarts(pods[:1]))))
	e2e.Must(t, e2e.Mentions(strings.Join(s.events(t), ", "), "Normal Growing"))
}

// loseMember takes the founder, which would start a store of its own if it came back with its old flags.
func (s *caredStore) loseMember(t *testing.T) {
	before := s.Status.Members
	e2e.Must(t, e2e.Management.Delete(t.Context(), &corev1.PersistentVolumeClaim{ObjectMeta: e2e.Named(e2e.System, "data-"+before[0].Name)}))
	e2e.Must(t, client.IgnoreNotFound(e2e.Management.Delete(t.Context(), &corev1.Pod{ObjectMeta: e2e.Named(e2e.System, before[0].Name)},
		client.GracePeriodSeconds(0))))
	s.await(t, "a new member", func(status v1alpha1.DataStoreStatus) error {
		now := status.Members[0]
		return e2e.Same(true, now.State == v1alpha1.MemberVoting && now.ID != before[0].ID && now.ClaimUID != before[0].ClaimUID)
	})
	s.awaitWhole(t, 3)
	e2e.Must(t, e2e.Same(before[1:], s.Status.Members[1:]))
	e2e.Must(t, e2e.Mentions(strings.Join(s.events(t), ", "), "Warning ReplacingMember"))
}

func (s *caredStore) killAll(t *testing.T) {
	members, before := s.Status.Members, s.readyPods(t)
	for i := range before {
		e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), e2e.System, before[i].Name, "etcd", syscall.SIGKILL))
	}
	e2e.Must(t, e2e.Management.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(e2e.System), s.labels(), client.GracePeriodSeconds(0)))
	s.awaitWhole(t, 3)
	for i, pod := range s.readyPods(t) {
		if pod.Status.PodIP == before[i].Status.PodIP {
			t.Errorf("pod %s has its old address", pod.Name)
		}
	}
	e2e.Must(t, e2e.Same(members, s.Status.Members))
}

func (s *caredStore) rollImage(t *testing.T) {
	const image = "localhost/etcd:renamed"
	_, err := e2e.Sandbox.Management().Run(t.Context(), "ctr", "--namespace", "k8s.io", "images", "tag", "--force", sandbox.EtcdImage, image)
	e2e.Must(t, err)
	members, upgraded := s.Status.Members, make(chan error, 1)
	go func() { upgraded <- e2e.UpgradeChart("--reuse-values", "--set", "images.etcd="+image) }()
	fewest := 3
	e2e.Eventually(t, "the new image", func() error {
		ready := s.readyPods(t)
		fewest = min(fewest, len(ready))
		return e2e.Same(3, len(slices.DeleteFunc(ready, func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Image != image })))
	})
	e2e.Must(t, errors.Join(<-upgraded, e2e.Same(2, fewest)))
	s.awaitWhole(t, 3)
	e2e.Must(t, e2e.Same(members, s.Status.Members))
}

func awaitEveryStoreOn(t *testing.T, image string) {
	e2e.Eventually(t, "every store to run "+image, func() error {
		var pods corev1.PodList
		err := e2e.Management.List(context.Background(), &pods, client.InNamespace(e2e.System), client.MatchingLabels{"app.kubernetes.io/component": "etcd"})
		for _, pod := range pods.Items {
			ready := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Ready })
			err = errors.Join(err, e2e.Same(image, pod.Spec.Containers[0].Image), e2e.Same(true, ready))
		}
		return errors.Join(err, e2e.Same(true, len(pods.Items) > 0))
	})
}

func (s *caredStore) renewCertificate(t *testing.T) {
	authorities, files, pods := s.secret(t, "ca").Data, s.secret(t, "tls"), s.readyPods(t)
	ca, err := tls.X509KeyPair(authorities["ca.crt"], authorities["ca.key"])
	e2e.Must(t, err)
	old, err := tls.X509KeyPair(files.Data["server.crt"], files.Data["server.key"])
	e2e.Must(t, err)
	const age = 360 * 24 * time.Hour
	aged := *old.Leaf
	aged.NotBefore, aged.NotAfter = aged.NotBefore.Add(-age), aged.NotAfter.Add(-age)
	signed, err := x509.CreateCertificate(rand.Reader, &aged, ca.Leaf, aged.PublicKey, ca.PrivateKey)
	e2e.Must(t, err)
	files.Data["server.crt"] = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	e2e.Must(t, e2e.Management.Update(t.Context(), files))

	for i := range pods {
		dialer := tls.Dialer{Config: s.rootTLS(t, &pods[i])}
		e2e.Eventually(t, pods[i].Name+" to serve a new certificate", func() error {
			// A change to a pod makes the kubelet refresh its files now, and not within a minute or two.
			e2e.Patch(t, pods[i].DeepCopy(), `{"metadata": {"annotations": {"example.com/poke": "%d"}}}`, time.Now().Unix()/3)
			conn, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort(pods[i].Status.PodIP, "2379"))
			if err != nil {
				return err
			}
			return errors.Join(e2e.Same(true, conn.(*tls.Conn).ConnectionState().PeerCertificates[0].NotAfter.After(old.Leaf.NotAfter)), conn.Close())
		})
	}
	for i, pod := range s.readyPods(t) {
		e2e.Must(t, errors.Join(e2e.Same(pods[i].UID, pod.UID), e2e.Same(e2e.Restarts(pods[i:i+1]), e2e.Restarts([]corev1.Pod{pod}))))
	}
}

func (s *caredStore) loseAll(t *testing.T) {
	for _, kind := range []client.Object{&corev1.PersistentVolumeClaim{}, &corev1.Pod{}} {
		e2e.Must(t, e2e.Management.DeleteAllOf(t.Context(), kind, client.InNamespace(e2e.System), s.labels(), client.GracePeriodSeconds(0)))
	}
	e2e.Eventually(t, "each new member to refuse to start", func() error {
		failed := slices.DeleteFunc(e2e.Pods(t, e2e.System, s.labels()), func(pod corev1.Pod) bool { return e2e.Restarts([]corev1.Pod{pod}) == 0 })
		return e2e.Same(3, len(failed))
	})
	e2e.AwaitStore(t, s.Name, "Ready=False/DataLost", "spec.dataStoreName")
	e2e.AwaitStore(t, s.Name, "Stalled=True/DataLost")
}

// expectSameData compares the members' whole histories, which differ if one began at another revision.
func (s *caredStore) expectSameData(t *testing.T) {
	var members []*clientv3.Client
	for _, pod := range s.readyPods(t) {
		members = append(members, s.dialMember(t, &pod))
	}
	e2e.Eventually(t, "the members to agree", func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		hashes, revision := map[uint32]bool{}, int64(0)
		for _, member := range members {
			hash, err := etcdserverpb.NewMaintenanceClient(member.ActiveConnection()).HashKV(ctx, &etcdserverpb.HashKVRequest{Revision: revision})
			if err != nil {
				return err
			}
			hashes[hash.Hash], revision = true, hash.HashRevision
		}
		return errors.Join(e2e.Same(3, len(members)), e2e.Same(1, len(hashes)), e2e.Same(true, revision > s.Status.InitialRevision))
	})
}
