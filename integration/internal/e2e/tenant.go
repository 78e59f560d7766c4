package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// Tenant follows one TenantCluster by a watch, so that no state of it goes unseen.
type Tenant struct {
	// TenantCluster is the state that the last wait or edit ended on.
	*v1alpha1.TenantCluster

	mutex  sync.Mutex
	states []*v1alpha1.TenantCluster
	// next is the first state that a wait may end on.
	next int
}

// Follow starts to watch a tenant, which need not exist yet.
func Follow(t testing.TB, namespace, name string) *Tenant {
	t.Helper()
	tenant := &Tenant{TenantCluster: &v1alpha1.TenantCluster{ObjectMeta: Named(namespace, name)}}
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	cluster := Management
	start := func() (watch.Interface, error) {
		return cluster.Watch(ctx, &v1alpha1.TenantClusterList{}, client.InNamespace(namespace), client.MatchingFields{"metadata.name": name})
	}
	changes, err := start()
	Must(t, err)
	// The API server ends every watch of a kind whose CRD changes, as in an upgrade of Berth.
	go wait.UntilWithContext(ctx, func(context.Context) {
		if err == nil {
			tenant.note(changes)
		}
		changes, err = start()
	}, 100*time.Millisecond)
	return tenant
}

func (c *Tenant) note(changes watch.Interface) {
	for change := range changes.ResultChan() {
		if state, ok := change.Object.(*v1alpha1.TenantCluster); ok && change.Type != watch.Deleted {
			c.mutex.Lock()
			c.states = append(c.states, state)
			c.mutex.Unlock()
		}
	}
}

// Create applies a tenant of the default version, as changed by edits.
func Create(t testing.TB, namespace, name string, edits ...func(*v1alpha1.TenantClusterSpec)) *Tenant {
	t.Helper()
	tenant := Follow(t, namespace, name)
	tenant.Spec.Version = project.DefaultKubernetesVersion
	for _, edit := range edits {
		edit(&tenant.Spec)
	}
	Must(t, Management.Create(t.Context(), tenant.TenantCluster))
	return tenant
}

// Edit merges JSON into the spec. Later waits pass over the states from before it.
func (c *Tenant) Edit(t testing.TB, format string, args ...any) {
	t.Helper()
	Patch(t, c.TenantCluster, `{"spec": %s}`, fmt.Sprintf(format, args...))
}

// SkipPast makes later waits pass over all states but the present one.
func (c *Tenant) SkipPast() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.next = max(len(c.states)-1, 0)
}

// Await returns at the first state, since the last wait and edit, that passes check.
func (c *Tenant) Await(t testing.TB, what string, check func(*v1alpha1.TenantCluster) error) {
	t.Helper()
	generation, err := c.Generation, errors.New("the operator has not seen this generation")
	for deadline := time.Now().Add(waitTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for states := c.States(); c.next < len(states); c.next++ {
			if state := states[c.next]; state.Status.ObservedGeneration >= generation {
				if err = check(state); err == nil {
					c.TenantCluster = state.DeepCopy()
					return
				}
			}
		}
	}
	if states := c.States(); len(states) > 0 {
		for _, is := range states[len(states)-1].Status.Conditions {
			t.Logf("%s=%s/%s: %s", is.Type, is.Status, is.Reason, is.Message)
		}
	}
	t.Fatalf("gave up waiting for %s/%s to be %s: %v", c.Namespace, c.Name, what, err)
}

// AwaitCondition waits for what [HasCondition] accepts.
func (c *Tenant) AwaitCondition(t testing.TB, want string, parts ...string) {
	t.Helper()
	c.Await(t, want, func(s *v1alpha1.TenantCluster) error { return HasCondition(s.Status.Conditions, want, parts...) })
}

// AwaitPhase waits for a phase together with what [HasCondition] accepts.
func (c *Tenant) AwaitPhase(t testing.TB, phase v1alpha1.TenantPhase, want string, parts ...string) {
	t.Helper()
	c.Await(t, string(phase), func(s *v1alpha1.TenantCluster) error {
		return errors.Join(Same(phase, s.Status.Phase), HasCondition(s.Status.Conditions, want, parts...))
	})
}

// AwaitReady returns the instant that the phase is Ready.
func (c *Tenant) AwaitReady(t testing.TB) *Tenant {
	t.Helper()
	c.AwaitPhase(t, v1alpha1.TenantReady, "Ready=True/Provisioned")
	return c
}

// AwaitNoTenants waits until the tenants of earlier tests are gone.
func AwaitNoTenants(t testing.TB) {
	t.Helper()
	Eventually(t, "other tenants to go", func() error { return Same("", Kubectl(t, "get", "tc", "-A", "-o", "name")) })
}

// AwaitSettled waits until the tenant is Ready with nothing under way.
func (c *Tenant) AwaitSettled(t testing.TB) {
	t.Helper()
	c.AwaitPhase(t, v1alpha1.TenantReady, "Reconciling=False/Reconciled")
}

// States returns every state seen so far.
func (c *Tenant) States() []*v1alpha1.TenantCluster {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.states)
}

// Phases lists the phases that the tenant went through.
func (c *Tenant) Phases() []v1alpha1.TenantPhase {
	var phases []v1alpha1.TenantPhase
	for _, state := range c.States() {
		if state.Status.Phase != "" {
			phases = append(phases, state.Status.Phase)
		}
	}
	return slices.Compact(phases)
}

// AlwaysServed returns an error if Ready was not True in some state since a generation.
func (c *Tenant) AlwaysServed(generation int64) error {
	for _, state := range c.States() {
		if ready := meta.FindStatusCondition(state.Status.Conditions, v1alpha1.ConditionReady); state.Generation >= generation &&
			ready.Status != metav1.ConditionTrue {
			return fmt.Errorf("at generation %d, Ready was %s: %s", state.Generation, ready.Status, ready.Message)
		}
	}
	return nil
}

// History lists the tenant's steps as "Type version", newest first.
func (c *Tenant) History() []string {
	var steps []string
	for _, step := range c.Status.History {
		steps = append(steps, string(step.Type)+" "+step.Version)
	}
	return steps
}

// Events lists the tenant's events as "Type Reason", oldest first.
func (c *Tenant) Events(t testing.TB) []string {
	t.Helper()
	var list eventsv1.EventList
	Must(t, Management.List(t.Context(), &list, client.InNamespace(c.Namespace), client.MatchingFields{"regarding.uid": string(c.UID)}))
	slices.SortFunc(list.Items, func(a, b eventsv1.Event) int { return a.EventTime.Compare(b.EventTime.Time) })
	var events []string
	for _, event := range list.Items {
		if events = append(events, event.Type+" "+event.Reason); event.Series != nil {
			events = append(events, "repeated")
		}
	}
	return events
}

// AwaitEvents waits until the tenant's events are exactly want.
func (c *Tenant) AwaitEvents(t testing.TB, want ...string) {
	t.Helper()
	Eventually(t, "the events of "+c.Name, func() error { return Same(want, c.Events(t)) })
}

// Labels selects the objects made for the tenant.
func (c *Tenant) Labels() client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.TenantIDLabel: c.Status.ID}
}

// Pods lists the tenant's control plane pods.
func (c *Tenant) Pods(t testing.TB) []corev1.Pod {
	t.Helper()
	return Pods(t, c.Namespace, client.MatchingLabels{v1alpha1.TenantIDLabel: c.Status.ID, "app.kubernetes.io/component": "control-plane"})
}

// Service returns the Service of the tenant's API, whose name its Deployment shares.
func (c *Tenant) Service(t testing.TB) *corev1.Service {
	t.Helper()
	var list corev1.ServiceList
	Eventually(t, "the Service of "+c.Name, func() error {
		return errors.Join(Management.List(t.Context(), &list, client.InNamespace(c.Namespace), c.Labels()), Same(true, len(list.Items) > 0))
	})
	return &list.Items[0]
}

// Signal sends a signal to one container in each of the tenant's pods.
func (c *Tenant) Signal(t testing.TB, container string, signal syscall.Signal) {
	t.Helper()
	for _, pod := range c.Pods(t) {
		Must(t, Sandbox.Management().Signal(t.Context(), pod.Namespace, pod.Name, container, signal))
	}
}

// Delete purges the tenant and waits until it is gone.
func (c *Tenant) Delete(t testing.TB) {
	t.Helper()
	c.Edit(t, `{"deletionPolicy": "Purge"}`)
	Must(t, Management.Delete(t.Context(), c.TenantCluster))
	AwaitGone(t, c.DeepCopy())
}
