//go:build e2e

package recovery_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// caredStore is a managed store of a test's own, with one tenant.
type caredStore struct {
	*v1alpha1.DataStore
	tenant *e2e.Tenant
}

func startCaredStore(t testing.TB, size string) *caredStore { return startCaredStoreOf(t, 1, size) }

func startCaredStoreOf(t testing.TB, members int, size string) *caredStore {
	name := "care-" + rand.String(5)
	s := &caredStore{DataStore: &v1alpha1.DataStore{ObjectMeta: e2e.Named("", name)}}
	s.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{Replicas: int32(members), Size: new(resource.MustParse(size))}
	e2e.Must(t, e2e.Management.Create(t.Context(), s.DataStore))
	t.Cleanup(func() {
		if t.Failed() {
			out, err := e2e.Sandbox.Kubectl(context.Background(), "", "get", "datastore", name, "-o", "yaml")
			t.Logf("the store (%v):\n%s", err, out)
		}
		e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(context.Background(), s.DataStore) })
		e2e.AwaitGone(t, s.DataStore)
	})
	// A tenant that was kept would hold the store.
	purged := func(s *spec) { s.DeletionPolicy = v1alpha1.DeletionPolicyPurge }
	s.tenant = e2e.Create(t, e2e.Namespace(t, name), "blue", onStore(name), purged).AwaitReady(t)
	s.awaitWhole(t, members)
	return s
}

func (s *caredStore) await(t testing.TB, what string, check func(v1alpha1.DataStoreStatus) error) {
	t.Helper()
	e2e.Eventually(t, what, func() error {
		s.DataStore = e2e.Get(t, &v1alpha1.DataStore{ObjectMeta: e2e.Named("", s.Name)})
		return errors.Join(e2e.Same(s.Generation, s.Status.ObservedGeneration), check(s.Status))
	})
}

// awaitWhole waits until the store has that many ready voters, and nothing under way.
func (s *caredStore) awaitWhole(t testing.TB, count int) {
	t.Helper()
	s.await(t, "a whole store", func(status v1alpha1.DataStoreStatus) error {
		voters := slices.DeleteFunc(slices.Clone(status.Members), func(m v1alpha1.StoreMember) bool {
			return m.State != v1alpha1.MemberVoting || !m.Ready || m.ID == ""
		})
		return errors.Join(e2e.Same(count, len(voters)), e2e.Same(count, len(s.readyPods(t))),
			e2e.HasCondition(status.Conditions, "Ready=True/Available"), e2e.HasCondition(status.Conditions, "Reconciling=False/Reconciled"))
	})
}

func (s *caredStore) labels() client.MatchingLabels {
	return e2e.Members(s.DataStore)
}

func (s *caredStore) readyPods(t testing.TB) []corev1.Pod {
	return slices.DeleteFunc(e2e.Pods(t, e2e.System, s.labels()), func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	})
}

func (s *caredStore) secret(t testing.TB, suffix string) *corev1.Secret {
	return e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, strings.TrimSuffix(s.Status.Members[0].Name, "0")+suffix)})
}

// rootTLS is how root talks to one member.
func (s *caredStore) rootTLS(t testing.TB, pod *corev1.Pod) *tls.Config {
	ca := s.secret(t, "ca").Data
	config := &tls.Config{
		ServerName: fmt.Sprintf("%s.%s.%s.svc", pod.Name, pod.Spec.Subdomain, e2e.System),
		RootCAs:    x509.NewCertPool(), Certificates: []tls.Certificate{e2e.Sign(t, ca["ca.crt"], ca["ca.key"], "root")},
	}
	config.RootCAs.AppendCertsFromPEM(ca["ca.crt"])
	return config
}

func (s *caredStore) dialMember(t testing.TB, pod *corev1.Pod) *clientv3.Client {
	config := s.rootTLS(t, pod)
	member, err := clientv3.New(clientv3.Config{
		Endpoints: []string{"https://" + config.ServerName + ":2379"}, TLS: config, Logger: zap.NewNop(),
		DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(pod.Status.PodIP, "2379"))
		})},
	})
	e2e.Must(t, err)
	t.Cleanup(func() { _ = member.Close() })
	return member
}

// events lists the store's events as "Type Reason", oldest first.
func (s *caredStore) events(t testing.TB) (events []string) {
	var list eventsv1.EventList
	e2e.Must(t, e2e.Management.List(t.Context(), &list, client.MatchingFields{"regarding.uid": string(s.UID)}))
	slices.SortFunc(list.Items, func(a, b eventsv1.Event) int { return a.EventTime.Compare(b.EventTime.Time) })
	for _, event := range list.Items {
		events = append(events, event.Type+" "+event.Reason)
	}
	return events
}
