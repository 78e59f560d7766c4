package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// namedTenants is how many tenants one line names.
const namedTenants = 5

func (f *facts) checkStores() []result {
	const s subject = "DataStores"
	switch {
	case f.stores.err != nil:
		return []result{s.is(unknown, "%v", f.stores.err)}
	case len(f.stores.value.Items) == 0:
		return []result{s.is(warn, "none exists, so no tenant can start; create one")}
	}
	var results []result
	for _, store := range f.stores.value.Items {
		results = append(results, checkStore(store))
	}
	return results
}

func checkStore(store v1alpha1.DataStore) result {
	s := subject("DataStore " + store.Name)
	ready := meta.FindStatusCondition(store.Status.Conditions, v1alpha1.ConditionReady)
	degraded := meta.FindStatusCondition(store.Status.Conditions, v1alpha1.ConditionDegraded)
	switch {
	case ready == nil:
		return s.is(unknown, "the operator has not reported on it")
	case ready.Status != metav1.ConditionTrue:
		return s.is(fail, "not Ready (%s): %s", ready.Reason, ready.Message)
	case degraded != nil && degraded.Status == metav1.ConditionTrue:
		return s.is(warn, "Ready, but Degraded: %s", degraded.Message)
	case meta.IsStatusConditionTrue(store.Status.Conditions, v1alpha1.ConditionPaused):
		return s.is(warn, "paused; it was Ready when last seen")
	}
	return s.is(pass, "Ready")
}

func (f *facts) checkTenants() result {
	const s subject = "Tenants"
	switch {
	case f.tenants.err != nil:
		return s.is(unknown, "%v", f.tenants.err)
	case len(f.tenants.value.Items) == 0:
		return s.is(pass, "none")
	}
	byPhase := map[v1alpha1.TenantPhase]int{}
	var counts, others []string
	for _, t := range f.tenants.value.Items {
		byPhase[cmp.Or(t.Status.Phase, "without a phase")]++
		if t.Status.Phase != v1alpha1.TenantReady {
			others = append(others, t.Namespace+"/"+t.Name)
		}
	}
	for _, phase := range slices.Sorted(maps.Keys(byPhase)) {
		counts = append(counts, fmt.Sprintf("%d %s", byPhase[phase], phase))
	}
	if len(others) == 0 {
		return s.is(pass, "%s", counts[0])
	}
	names := strings.Join(others[:min(len(others), namedTenants)], ", ")
	if more := len(others) - namedTenants; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return s.is(warn, "%s; not in phase Ready: %s", strings.Join(counts, ", "), names)
}
