package change

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// Step is how far a change has come.
type Step struct {
	// Done ends the wait.
	Done bool
	// Unseen says that nothing shows yet that the operator knows of the change.
	Unseen bool
	// Message is shown when it differs from the one before, and ends a wait that times out.
	Message string
}

// A Judge is called with each state of an object, and with nil when it is gone; then it must return Done or an error.
// An error ends the wait. Another object of the same name does not count.
type Judge[T any] = func(*T) (Step, error)

type tenantJudge = Judge[v1alpha1.TenantCluster]

// Await returns the state of a tenant that judge calls done. The goal completes "waiting for the tenant to …".
func (c *Command) Await(ctx context.Context, on *kube.Cluster, t *v1alpha1.TenantCluster, goal string, judge tenantJudge) (*v1alpha1.TenantCluster, error) {
	return c.watchTenant(on, t, goal, judge).run(ctx, hintAfter)
}

func (c *Command) watchTenant(cluster *kube.Cluster, t *v1alpha1.TenantCluster, goal string, judge tenantJudge) *watch[v1alpha1.TenantCluster] {
	return &watch[v1alpha1.TenantCluster]{
		Command: c, cluster: cluster, kind: kube.TenantKind, object: t, judge: judge,
		goal:        fmt.Sprintf("tenant %q to %s", t.Name, goal),
		interrupted: "the change stands. Follow it with: " + cluster.BerthOn(t, "get", "-w"),
		late:        "The change stands. See more with: " + cluster.BerthOn(t, "describe"),
	}
}

// WhilePaused is the step of a change that a pause holds up.
func WhilePaused(cluster *kube.Cluster, t *v1alpha1.TenantCluster) Step {
	return Step{Message: "The tenant is paused, and goes on after: " + cluster.Unpause(t)}
}

// WaitFor is like [Command.Await], for an object of a kind that has no commands of its own to follow it with.
func WaitFor[T any](ctx context.Context, c *Command, cluster *kube.Cluster, kind schema.GroupVersionKind, object metav1.Object, judge Judge[T]) (*T, error) {
	lower := strings.ToLower(kind.Kind)
	describe := []string{"describe", lower, object.GetName()}
	if namespace := object.GetNamespace(); namespace != "" {
		describe = append(describe, "-n", namespace)
	}
	more := "See more with: " + cluster.Kubectl(describe...)
	return (&watch[T]{
		Command: c, cluster: cluster, kind: kind, object: object, judge: judge,
		goal: fmt.Sprintf("%s %q", lower, object.GetName()), interrupted: "the change stands. " + more, late: more,
	}).run(ctx, hintAfter)
}

// WaitFrom is like [WaitFor], for an object that was read or written a moment ago. Its errors leave it to the caller to say what becomes of
// the object. The goal completes "waiting for …".
func WaitFrom[T any](ctx context.Context, c *Command, cluster *kube.Cluster, object *unstructured.Unstructured, goal string, judge Judge[T]) (*T, error) {
	return (&watch[T]{Command: c, cluster: cluster, object: object, from: object, judge: judge, goal: goal}).run(ctx, hintAfter)
}
