package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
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
	ready := tenantstate.Condition(&store, v1alpha1.ConditionReady)
	degraded := tenantstate.Condition(&store, v1alpha1.ConditionDegraded)
	space := tenantstate.Condition(&store, v1alpha1.ConditionSpaceAvailable)
	switch {
	case ready.Status == metav1.ConditionUnknown && ready.Reason == "":
		return s.is(unknown, "the operator has not reported on it")
	case ready.Status != metav1.ConditionTrue:
		return s.is(fail, "not Ready (%s): %s", ready.Reason, ready.Message)
	case space.Status == metav1.ConditionFalse:
		return s.is(warn, "Ready, but short of space: %s", space.Message)
	case degraded.Status == metav1.ConditionTrue:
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
	for _, t := range f.tenants.value.Items {
		byPhase[cmp.Or(t.Status.Phase, "without a phase")]++
	}
	var counts []string
	for _, phase := range slices.Sorted(maps.Keys(byPhase)) {
		counts = append(counts, fmt.Sprintf("%d %s", byPhase[phase], phase))
	}
	others := f.tenantsThat(func(t *v1alpha1.TenantCluster) bool {
		return t.Status.Phase != v1alpha1.TenantReady && !tenantstate.InHibernation(t) && !tenantstate.Sleeping(t)
	})
	if others == "" {
		return s.is(pass, "%s", strings.Join(counts, ", "))
	}
	return s.is(warn, "%s; not in phase Ready: %s", strings.Join(counts, ", "), others)
}

// concerns are what a tenant's phase does not show.
var concerns = []struct {
	subject subject
	text    string
	holds   func(*v1alpha1.TenantCluster) bool
}{
	{"Quota", "past their quota, so raise it or delete objects", func(t *v1alpha1.TenantCluster) bool {
		return meta.IsStatusConditionFalse(t.Status.Conditions, v1alpha1.ConditionWithinQuota) && !nearQuota(t)
	}},
	{"Quota", "near their quota", nearQuota},
	{"Backups", "the backup that was last due is not complete", func(t *v1alpha1.TenantCluster) bool {
		return meta.IsStatusConditionFalse(t.Status.Conditions, v1alpha1.ConditionBackupCurrent)
	}},
	{"Policy", "in breach of a TenantPolicy", func(t *v1alpha1.TenantCluster) bool {
		return meta.IsStatusConditionFalse(t.Status.Conditions, v1alpha1.ConditionWithinPolicy)
	}},
	{"Paused", "Berth neither repairs them nor renews their certificates", tenantstate.Paused},
}

func nearQuota(t *v1alpha1.TenantCluster) bool {
	return tenantstate.Condition(t, v1alpha1.ConditionWithinQuota).Reason == v1alpha1.ReasonQuotaNearlyUsed
}

func (f *facts) checkConcerns() []result {
	var results []result
	for _, concern := range concerns {
		if names := f.tenantsThat(concern.holds); names != "" {
			results = append(results, concern.subject.is(warn, "%s: %s", concern.text, names))
		}
	}
	return results
}

// tenantsThat names the first few tenants of which something holds, or gives "".
func (f *facts) tenantsThat(holds func(*v1alpha1.TenantCluster) bool) string {
	var found []string
	for _, t := range f.tenants.value.Items {
		if holds(&t) {
			found = append(found, t.Namespace+"/"+t.Name)
		}
	}
	names := strings.Join(found[:min(len(found), namedTenants)], ", ")
	if more := len(found) - namedTenants; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return names
}
