package quotas

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestQuotas(t *testing.T) {
	for name, c := range map[string]struct {
		// then follows a pass that gave the namespaces a and b their quota.
		then     func(*controllercontext.Context)
		deleting bool
		want     []string
		writes   int
	}{
		"a second pass writes nothing": {then: func(*controllercontext.Context) {}, want: []string{"a 1", "b 1", "c 0"}},
		"a change reaches each": {
			then: func(cc *controllercontext.Context) { cc.Object.Spec.Quota.Hard["pods"] = resource.MustParse("2") }, want: []string{"a 2", "b 2", "c 0"}, writes: 2,
		},
		"a namespace leaves":     {then: func(cc *controllercontext.Context) { cc.Namespaces.Delete("a") }, want: []string{"b 1", "c 0"}, writes: 1},
		"the quota is taken out": {then: func(cc *controllercontext.Context) { cc.Object.Spec.Quota = nil }, want: []string{"c 0"}, writes: 2},
		"maxTenants has a quota of its own": {
			then: func(cc *controllercontext.Context) {
				cc.Object.Spec.MaxTenants = new(int32(3))
				cc.Namespaces.Delete("b")
			}, want: []string{"a 0", "a 1", "c 0"}, writes: 2,
		},
		"a deletion leaves a user's": {then: func(*controllercontext.Context) {}, deleting: true, want: []string{"c 0"}, writes: 2},
	} {
		t.Run(name, func(t *testing.T) {
			w, policy := ft.NewWorld(t), &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p", UID: "uid"}}
			policy.Spec.Quota = &corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("1")}}
			w.Others = append(w.Others, &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "c", Name: "own"}})
			w.Start()
			r, err := New(Config{Objects: w.Objects})
			w.Must(err)
			cc, method := controllercontext.New(chain.NewPass(w.Objects.Client, policy, w.Now)), r.EnsureCreated
			cc.Namespaces = sets.New("a", "b")
			ft.Call(w, cc, method)
			if c.then(cc); c.deleting {
				method = r.EnsureDeleted
			}
			w.Calls = nil
			testenv.Equal(t, "errors", nil, ft.Call(w, cc, method))
			var list corev1.ResourceQuotaList
			w.Must(w.Direct.List(t.Context(), &list))
			var got []string
			for _, quota := range list.Items {
				got = append(got, quota.Namespace+" "+quota.Spec.Hard.Pods().String())
			}
			slices.Sort(got)
			testenv.Equal(t, "quotas and writes", []any{c.want, c.writes}, []any{got, len(w.Writes())})
		})
	}
}

func TestTheFirstCountOfTenantsIsMadeWhereKubernetesHasNot(t *testing.T) {
	w := testenv.NewCluster(t, &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "one"}})
	counts := func(n string) corev1.ResourceList { return corev1.ResourceList{tenantCount: resource.MustParse(n)} }
	for name, c := range map[string]struct {
		status corev1.ResourceQuotaStatus
		want   corev1.ResourceList
	}{
		"not yet enforced": {},
		"not counted":      {corev1.ResourceQuotaStatus{Hard: counts("3")}, counts("1")},
		"counted":          {corev1.ResourceQuotaStatus{Hard: counts("3"), Used: counts("2")}, counts("2")},
	} {
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "q"}, Status: c.status}
		w.Put(quota)
		w.Must((&Resource{Config{w.Objects}}).seed(t.Context(), quota))
		w.Find(quota)
		testenv.Equal(t, name, c.want, quota.Status.Used)
	}
}
