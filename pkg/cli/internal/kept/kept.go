// Package kept finds the data that Berth keeps of deleted tenants, and asks the operator to act on it.
package kept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// Hidden explains why a user may not see all that is kept.
const Hidden = "What was deleted with its namespace shows only to the platform's admin."

// Raw lists the DeletedTenants of a namespace and a tenant's name. Either may be empty, for all. Those
// of a namespace that was deleted are in Berth's own, so it looks everywhere if the user may.
func Raw(ctx context.Context, cluster *kube.Cluster, namespace, name string) ([]unstructured.Unstructured, error) {
	list, err := cluster.Find(ctx, kube.Query{Kind: kube.DeletedKind})
	if apierrors.IsForbidden(err) && namespace != "" {
		list, err = cluster.Find(ctx, kube.Query{Kind: kube.DeletedKind, Namespace: namespace})
	}
	if err != nil {
		return nil, cluster.Explain(err)
	}
	field := func(item unstructured.Unstructured, name string) string {
		value, _, _ := unstructured.NestedString(item.Object, "status", name)
		return value
	}
	items := slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool {
		from, tenant := field(item, "tenantNamespace"), field(item, "tenantName")
		return tenant == "" || cmp.Or(namespace, from) != from || cmp.Or(name, tenant) != tenant
	})
	slices.SortStableFunc(items, func(a, b unstructured.Unstructured) int {
		by := func(name string) int { return cmp.Compare(field(a, name), field(b, name)) }
		return cmp.Or(by("tenantNamespace"), by("tenantName"), -by("since"))
	})
	return items, nil
}

// Of returns what is kept of a name in the cluster's namespace, the newest first. An id that is not empty narrows it.
func Of(ctx context.Context, cluster *kube.Cluster, name, id string) (entries []*v1alpha1.DeletedTenant, err error) {
	items, err := Raw(ctx, cluster, cluster.Namespace, name)
	for i := range items {
		entry, err := kube.Decode[v1alpha1.DeletedTenant](&items[i])
		if err != nil {
			return nil, err
		}
		if id == "" || entry.Status.ID == strings.ToLower(strings.TrimSpace(id)) {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// NotFound is the error for a name of which nothing is kept.
func NotFound(cluster *kube.Cluster, name, id string) error {
	if id != "" {
		id = fmt.Sprintf(" with the ID %q", id)
	}
	return fmt.Errorf("no deleted tenant %q%s is kept for namespace %q; list them all with: %s\n%s",
		name, id, cluster.Namespace, cluster.Berth("get", "--deleted", "-A"), Hidden)
}

// Describe names an entry in a question or a list.
func Describe(entry *v1alpha1.DeletedTenant) string {
	status := entry.Status
	return terminal.Line(fmt.Sprintf("%s (%s %s ago)", status.ID, strings.ToLower(string(status.Cause)), terminal.Age(status.Since.Time, time.Now())))
}

// Ask sets an entry's action, and leaves the result in entry.
func Ask(ctx context.Context, cluster *kube.Cluster, entry *v1alpha1.DeletedTenant, action v1alpha1.DeletedTenantAction) error {
	before := entry.DeepCopy()
	entry.Spec.Action = action
	return cluster.Explain(cluster.Patch(ctx, entry, client.MergeFrom(before)))
}

// Await returns once the operator has carried out what [Ask] set, which ends the entry.
func Await(ctx context.Context, cluster *kube.Cluster, entry *v1alpha1.DeletedTenant, c *change.Command) error {
	_, err := change.WaitFor(ctx, c, cluster, kube.DeletedKind, entry, func(now *v1alpha1.DeletedTenant) (change.Step, error) {
		if now == nil {
			return change.Step{Done: true}, nil
		}
		answer, ready := tenantstate.Condition(now, v1alpha1.ConditionActionAccepted), tenantstate.Condition(now, v1alpha1.ConditionReady)
		switch {
		case answer.Status == metav1.ConditionUnknown || ready.Status == metav1.ConditionUnknown || answer.ObservedGeneration < entry.Generation:
			return change.Step{Unseen: true}, nil
		case answer.Status != metav1.ConditionTrue:
			return change.Step{}, fmt.Errorf("nothing was changed: %s", terminal.Line(answer.Message))
		case ready.Status == metav1.ConditionTrue:
			return change.Step{}, errors.New("the tenant's name or namespace changed hands meanwhile, and its data stays kept; try again")
		}
		return change.Step{Message: ready.Message}, nil
	})
	return err
}
