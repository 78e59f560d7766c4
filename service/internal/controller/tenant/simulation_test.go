package tenant

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/startqueue"
	"berth.dev/berth/service/internal/controller/tenant/summary"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

// maxPasses is far more than a start takes, so reaching it means that passes never settle.
const maxPasses = 30

// unpublished is the patch number of versions whose images cannot be pulled.
const unpublished = ".99"

// simulation runs the whole chain, and plays the management cluster's own controllers between passes.
type simulation struct {
	*tt.World
	t      *testing.T
	runner reconcile.Reconciler
	// events has the type and reason of each, and pods the template of each pod that was started.
	events, pods []string
	// crashing keeps every pod from being ready, though its API server has started.
	crashing bool
	// lagging keeps the pods as they are, whatever their Deployment says.
	lagging bool
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{World: tt.NewWorld(t), t: t}
	s.restart()
	return s
}

// restart replaces the operator with one that remembers nothing.
func (s *simulation) restart() {
	clear(s.Tenants.Sessions)
	steps := resources(Config{
		ClusterDomain: tt.Domain,
		Gateway:       tt.Gateway,
		Objects:       s.Objects, Stores: s.Store, Namespace: tt.BerthNamespace, Components: tt.Components(), Releases: tt.Releases(), DefaultHost: tt.Host,
	}, background{
		s.Probes, s.Tenants, s.Reports, &jobstest.Inline[error]{}, &jobstest.Inline[struct{}]{}, &jobstest.Inline[tenantapi.Set]{}, startqueue.New(1, nil),
		&tt.Balancers{}, &jobstest.Inline[struct{}]{},
	})
	runner, err := controlloop.NewRunner(s.Objects, steps, chain.Config[*v1alpha1.TenantCluster, *controllercontext.Context]{
		Name:          name,
		Finalizer:     key.Finalizer,
		NewContext:    controllercontext.New,
		Summarize:     func(cc *controllercontext.Context) { summary.Write(cc, time.Minute) },
		Now:           func() time.Time { return s.Now },
		StatusWritten: controlloop.Record((*testenv.Events)(&s.events), summary.Events),
	})
	s.Must(err)
	s.runner = runner
}

// pass runs one pass over Tenant, reads it back, and reports whether the simulated cluster then changed anything.
func (s *simulation) pass() (changed bool, err error) {
	_, err = s.runner.Reconcile(s.t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(s.Tenant)})
	if latest := tt.Tenant(s.Tenant.Namespace, s.Tenant.Name); s.Find(latest) {
		s.Tenant = latest
	}
	api, tunnel, started := s.assignAddress(key.Object(s.Tenant), tt.NodePort), s.assignAddress(key.Tunnel(s.Tenant), tt.TunnelNodePort), !s.lagging && s.runPods()
	return api || tunnel || started, err
}

// converge stores Tenant, runs passes until they change nothing, and returns all their writes.
func (s *simulation) converge() (writes []string) {
	s.t.Helper()
	s.Put(s.Tenant)
	quiet := false
	for range maxPasses {
		changed, err := s.pass()
		written := s.Writes()
		if writes = append(writes, written...); err != nil {
			s.restart()
		}
		// One quiet pass may have opened the session, which then asks for another.
		was := quiet
		if quiet = err == nil && !changed && len(written) == 0; quiet && was {
			return writes
		}
	}
	s.t.Fatalf("the passes do not settle; they wrote %q", writes)
	return nil
}

func (s *simulation) assignAddress(name metav1.ObjectMeta, nodePort int32) bool {
	service := &corev1.Service{ObjectMeta: name}
	if !s.Find(service) {
		return false
	}
	before := service.DeepCopy()
	service.Spec.ClusterIP = tt.ClusterIP
	if service.Spec.Type != corev1.ServiceTypeClusterIP {
		service.Spec.Ports[0].NodePort = cmp.Or(service.Spec.Ports[0].NodePort, nodePort)
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.9"}}
	}
	s.Put(service)
	return !equality.Semantic.DeepEqual(before, service)
}

// runPods replaces at most one pod, as a rolling change does. A pod that cannot start stands beside the old ones.
func (s *simulation) runPods() (changed bool) {
	deployment := s.Deployment()
	exists := s.Find(deployment) && *deployment.Spec.Replicas > 0
	annotations := deployment.Spec.Template.Annotations
	stuck := strings.HasSuffix(annotations[key.VersionAnnotation], unpublished)
	surge := s.Pod(deployment.Name+"-surge", annotations)
	surge.Status = corev1.PodStatus{Phase: corev1.PodPending}
	changed = s.keep(surge, stuck)

	replaced := stuck
	for i := range key.Replicas(&s.Tenant.Spec) {
		name := fmt.Sprintf("%s-%d", deployment.Name, i)
		live := s.Pod(name, nil)
		if found := s.Find(live); exists && (!found || !replaced && live.Annotations[key.TemplateAnnotation] != annotations[key.TemplateAnnotation]) {
			live.Annotations, replaced = annotations, found
			s.pods = append(s.pods, annotations[key.TemplateAnnotation])
		}
		pod := s.Pod(name, live.Annotations)
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "kube-apiserver", Ready: true}}
		if s.crashing {
			pod.Status.Conditions = nil
		}
		changed = s.keep(pod, exists) || changed
	}
	if name := client.ObjectKeyFromObject(s.Tenant).String(); exists && s.Store.Tenants[name].User {
		held := s.Store.Tenants[name]
		held.Data = true
		s.Store.Tenants[name] = held
	}
	return changed
}

// keep stores or removes a pod, and reports whether that was a change.
func (s *simulation) keep(pod *corev1.Pod, wanted bool) bool {
	live := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	found := s.Find(live)
	if !wanted {
		s.Remove(pod)
		return found
	}
	s.Put(pod)
	return !found || !equality.Semantic.DeepEqual(live.Annotations, pod.Annotations) || !equality.Semantic.DeepEqual(live.Status, pod.Status)
}
