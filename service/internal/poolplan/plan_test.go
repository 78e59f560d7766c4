package poolplan_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/poolplan"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 300) }

func names(tenants ...*v1alpha1.TenantCluster) string {
	var all []string
	for _, t := range tenants {
		if t != nil {
			all = append(all, t.Name)
		}
	}
	return strings.Join(all, " ")
}

func stock(tenants string) poolplan.Stock {
	return poolplan.Sort("ci", pt.Template(), pt.Tenants(tenants))
}

func TestNext(t *testing.T) {
	for name, c := range map[string]struct {
		size, maxSize int32
		tenants       string
		create        int
		remove        string
	}{
		"an empty pool fills":                      {2, 0, "", 2, ""},
		"a claimed tenant is replaced":             {2, 0, "a claimed", 1, ""},
		"those on their way out count for maxSize": {2, 3, "a claimed leaving", 0, ""},
		"a smaller pool keeps the ready ones":      {1, 0, "a-starting b", 0, "a-starting"},
		"an edited one goes":                       {1, 0, "edited", 1, "edited"},
		"an outdated one serves meanwhile":         {1, 0, "outdated", 1, ""},
		"also if its successor is refused":         {1, 0, "outdated refused", 0, ""},
		"until that is ready":                      {1, 0, "outdated a", 0, "outdated"},
		"one that does not serve goes at once":     {1, 0, "outdated-starting", 1, "outdated-starting"},
		"a full pool gives up one at a time":       {2, 2, "a-outdated b-outdated", 0, "b-outdated"},
		"and waits for its successor":              {2, 2, "a-outdated starting", 0, ""},
		"a stuck one is replaced":                  {1, 0, "stuck", 0, "stuck"},
		"but not while another has yet to go":      {1, 0, "stuck leaving", 0, ""},
	} {
		plan := stock(c.tenants).Next(pt.Pool(c.size, c.maxSize), pt.Now)
		testenv.Equal(t, name, []any{c.create, c.remove}, []any{plan.Create, names(plan.Delete...)})
	}
}

func TestLack(t *testing.T) {
	tenant := pt.Tenant("a")
	tenant.Status.Template.Spec.Raw = []byte(`{"nodePools": [{"name": "a", "replicas": 2}]}`)
	for _, step := range []struct {
		lack string
		then func()
	}{
		{"have yet to be seen", func() {
			for _, name := range []string{v1alpha1.ConditionNodesReady, v1alpha1.ConditionTunnelReady} {
				tenant.Status.Conditions = append(tenant.Status.Conditions, metav1.Condition{Type: name, Status: metav1.ConditionTrue})
			}
			tenant.Status.Nodes = &v1alpha1.NodesStatus{Ready: 1}
		}},
		{"Not all of its workers", func() { tenant.Status.Nodes.Ready++ }},
	} {
		testenv.Says(t, poolplan.Lack(tenant), step.lack)
		step.then()
	}
	testenv.Equal(t, "with both workers", "", poolplan.Lack(tenant))
}

func drawStock(t *rapid.T) poolplan.Stock {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"starting", "stuck", "outdated", "edited", "leaving", "claimed"}), 0, 2)
	var tenants string
	for i := range rapid.IntRange(0, 8).Draw(t, "tenants") {
		tenants += fmt.Sprint(" ", i, "-", strings.Join(words.Draw(t, "state"), "-"))
	}
	return stock(tenants)
}

func TestAPlanKeepsTheLimitsAndEveryClaimedTenant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, size := drawStock(t), rapid.Int32Range(0, 5).Draw(t, "size")
		maxSize := size + rapid.Int32Range(1, 5).Draw(t, "more")
		plan := s.Next(pt.Pool(size, maxSize), pt.Now)
		left := slices.DeleteFunc(s.Ready(), func(ready *v1alpha1.TenantCluster) bool { return slices.Contains(plan.Delete, ready) })
		testenv.Equal(t, "within maxSize and size, no claimed one deleted, at most one ready one missed", []bool{true, true, false, true}, []bool{
			plan.Create == 0 || s.Total+plan.Create <= int(maxSize), plan.Create == 0 || len(s.Current)+plan.Create <= int(size),
			strings.Contains(names(plan.Delete...), "claimed"), len(left) >= min(len(s.Ready()), int(size))-1,
		})
	})
}

func TestTheOldestClaimsGetDifferentReadyTenants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStock(t)
		var claims []v1alpha1.TenantClaim
		for i := range rapid.IntRange(0, 6).Draw(t, "claims") {
			claims = append(claims, *pt.Claim(fmt.Sprint("c", i)))
		}
		var picked []*v1alpha1.TenantCluster
		for i := range claims {
			picked = append(picked, s.Pick(&claims[i], claims))
		}
		served := min(len(claims), len(s.Ready()))
		testenv.Equal(t, "the first claims", names(s.Ready()[:served]...), names(picked[:served]...))
		testenv.Equal(t, "the others", "", names(picked[served:]...))
		testenv.Equal(t, "unfit ones", "", regexp.MustCompile("starting|stuck|edited|leaving|claimed").FindString(names(picked...)))
	})
}
