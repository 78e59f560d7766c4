package tenant

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
	"berth.dev/berth/service/internal/tenant/summary"
	tt "berth.dev/berth/service/internal/tenant/tenanttest"
)

// maxPasses is far more than a start takes, so reaching it means that passes never settle.
const maxPasses = 30

// simulation runs the whole chain, and plays the management cluster's own controllers between passes.
type simulation struct {
	*tt.World
	t      *testing.T
	runner reconcile.Reconciler
	// events has the type and reason of each, and pods the template of each pod that was started.
	events, pods []string
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{World: tt.NewWorld(t), t: t}
	s.restart()
	return s
}

// restart replaces the operator with one that remembers nothing.
func (s *simulation) restart() {
	steps := resources(Config{Objects: s.Objects, Stores: s.Store, Namespace: tt.BerthNamespace, ImageRegistry: tt.Registry, DefaultHost: tt.Host}, s.Probes)
	s.Must(steps.Err)
	runner, err := chain.New(chain.Config[*v1alpha1.TenantCluster, *controllercontext.Context]{
		Name: name, Client: s.Objects.Client, LiveReader: s.Objects.Live, Finalizer: key.Finalizer,
		NewObject:  func() *v1alpha1.TenantCluster { return &v1alpha1.TenantCluster{} },
		NewContext: controllercontext.New,
		Resources:  steps.List,
		Summarize:  func(cc *controllercontext.Context) { summary.Write(cc, time.Minute) },
		Now:        func() time.Time { return s.Now },
		StatusWritten: func(before, after *v1alpha1.TenantCluster) {
			if event, ok := summary.Event(before, after); ok {
				s.events = append(s.events, event.Type+" "+event.Reason)
			}
		},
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
	assigned, started := s.assignAddress(), s.runPods()
	return assigned || started, err
}

// converge stores Tenant, runs passes until one changes nothing, and returns all their writes.
func (s *simulation) converge() (writes []string) {
	s.t.Helper()
	s.Put(s.Tenant)
	for range maxPasses {
		changed, err := s.pass()
		written := s.Writes()
		if writes = append(writes, written...); err != nil {
			s.restart()
		} else if !changed && len(written) == 0 {
			return writes
		}
	}
	s.t.Fatalf("the passes do not settle; they wrote %q", writes)
	return nil
}

func (s *simulation) assignAddress() bool {
	service := &corev1.Service{ObjectMeta: key.Object(s.Tenant)}
	if !s.Find(service) {
		return false
	}
	before := service.DeepCopy()
	service.Spec.ClusterIP = tt.ClusterIP
	if service.Spec.Type != corev1.ServiceTypeClusterIP {
		service.Spec.Ports[0].NodePort = cmp.Or(service.Spec.Ports[0].NodePort, tt.NodePort)
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.9"}}
	}
	s.Put(service)
	return !equality.Semantic.DeepEqual(before, service)
}

func (s *simulation) runPods() (changed bool) {
	deployment := s.Deployment()
	exists := s.Find(deployment)
	annotations := deployment.Spec.Template.Annotations
	for i := range key.Replicas(&s.Tenant.Spec) {
		name := fmt.Sprintf("%s-%d", deployment.Name, i)
		switch live := s.Pod(name, nil); {
		case !exists:
			changed = changed || s.Find(live)
			s.Remove(live)
		case !s.Find(live) || live.Annotations[key.TemplateAnnotation] != annotations[key.TemplateAnnotation]:
			s.Put(s.Pod(name, annotations))
			s.pods, changed = append(s.pods, annotations[key.TemplateAnnotation]), true
		}
	}
	return changed
}
