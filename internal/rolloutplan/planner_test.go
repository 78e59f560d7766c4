package rolloutplan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/policyrules"
	pt "berth.dev/berth/internal/rolloutplan/rolloutplantest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// scene has the canary a1, whose soak is ten minutes, and b1, which goes last.
type scene struct {
	r      *v1alpha1.FleetRollout
	a, b   *v1alpha1.TenantCluster
	policy v1alpha1.TenantPolicy
}

func (s *scene) soaking(ago time.Duration) {
	m := pt.Start(s.r, s.a, time.Hour)
	m.State, m.Reached = v1alpha1.StateSoaking, new(metav1.NewTime(pt.Now.Add(-ago)))
	pt.Arrive(s.a, m.Reached.Time)
}

func (s *scene) unreadyNode(ago time.Duration) {
	s.a.Status.Conditions = append(s.a.Status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionNodesReady, Reason: v1alpha1.ReasonNodesNotReady, LastTransitionTime: metav1.NewTime(pt.Now.Add(-ago)),
	})
}

func TestNext(t *testing.T) {
	const m = time.Minute
	skipped := func(reason string) string { return "a1 Skipped " + reason + ", b1 Updating" }
	holding := func(state string) string { return "a1 " + state + ", b1 Pending" }
	failed := func(s *scene) { pt.Start(s.r, s.a, m).State = v1alpha1.StateFailed }
	byHand := func(s *scene) {
		pt.Start(s.r, s.a, m)
		pt.Arrive(s.a, pt.Now)
		s.a.Status.History[0].Type = v1alpha1.HistoryUpdating
	}
	for name, c := range map[string]struct {
		given func(*scene)
		want  string
		wake  time.Duration
	}{
		"the canary goes alone":   {func(*scene) {}, holding("Updating"), 0},
		"a pause starts nothing":  {func(s *scene) { s.r.Spec.Paused = true }, holding("Pending"), 0},
		"others are not selected": {func(s *scene) { s.r.Spec.Selector = s.r.Spec.Waves[0].Selector }, "a1 Updating", 0},

		"paused":     {func(s *scene) { pt.Set(s.a, "Paused", true, pt.Now) }, skipped("Paused"), 0},
		"hibernated": {func(s *scene) { s.a.Spec.Hibernated = true }, skipped("Hibernated"), 0},
		"sleeping": {
			func(s *scene) {
				s.a.Status.Phase = v1alpha1.TenantSleeping
				pt.Set(s.a, "Ready", false, pt.Now.Add(-m))
			}, holding("Updating"), 0,
		},
		"newer": {func(s *scene) { s.a.Spec.Version = "1.34.4" }, skipped("Newer"), 0},
		"Cluster API's": {
			func(s *scene) {
				s.a.OwnerReferences = []metav1.OwnerReference{{Kind: "BerthControlPlane", Name: "p", Controller: new(true)}}
			}, skipped("ClusterAPI"), 0,
		},
		"unhealthy":           {func(s *scene) { pt.Set(s.a, "Degraded", true, pt.Now.Add(-m)) }, skipped("Unhealthy"), 0},
		"just now unhealthy":  {func(s *scene) { pt.Set(s.a, "Degraded", true, pt.Now) }, holding("Pending Unhealthy"), passingTrouble},
		"with a dead node":    {func(s *scene) { s.unreadyNode(time.Hour) }, skipped("Unhealthy"), 0},
		"with an old kubelet": {func(s *scene) { s.a.Status.Nodes = &v1alpha1.NodesStatus{Versions: []string{"v1.30.1"}} }, skipped("KubeletSkew"), 0},
		"with no way there":   {func(s *scene) { s.a.Spec.Version, s.a.Status.Version = "v1.32.3", "v1.32.3" }, skipped("NoRoute"), 0},
		"against a policy":    {func(s *scene) { s.policy.Spec.AllowedVersions = "<1.34" }, "a1 Skipped PolicyViolated, b1 Skipped PolicyViolated", 0},
		"being edited":        {func(s *scene) { s.a.Generation++ }, holding("Pending Busy"), 0},
		"held by another":     {func(s *scene) { s.a.Annotations[v1alpha1.RolloutAnnotation] = "other" }, holding("Pending OtherRollout"), 0},
		"by one that is gone": {func(s *scene) { s.a.Annotations[v1alpha1.RolloutAnnotation] = "gone" }, holding("Updating"), 0},
		"outside its window": {func(s *scene) {
			s.a.Spec.MaintenanceWindow = &v1alpha1.MaintenanceWindow{Schedule: "0 14 * * *", Duration: metav1.Duration{Duration: time.Hour}}
		}, holding("Pending OutsideWindow"), 2 * time.Hour},
		"long at the target": {
			func(s *scene) { s.a.Spec.Version = pt.New; pt.Arrive(s.a, pt.Now.Add(-time.Hour)) }, "a1 Done AlreadyThere, b1 Updating", 0,
		},
		"just there, so it still soaks": {func(s *scene) { s.a.Spec.Version = pt.New; pt.Arrive(s.a, pt.Now.Add(-m)) }, holding("Updating"), 0},

		"on its way":            {func(s *scene) { pt.Start(s.r, s.a, m); pt.Set(s.a, "Degraded", true, pt.Now) }, holding("Updating Unhealthy"), 29 * m},
		"past the deadline":     {func(s *scene) { pt.Start(s.r, s.a, 30*m) }, holding("Failed Overdue"), 0},
		"stalled":               {func(s *scene) { pt.Start(s.r, s.a, m); pt.Set(s.a, "Stalled", true, pt.Now) }, holding("Failed Stalled"), 0},
		"deleted on its way":    {func(s *scene) { pt.Start(s.r, s.a, m); s.a = pt.Tenant("c1") }, "a1 Failed Terminating, b1 Pending, c1 Pending", 0},
		"set back by its owner": {func(s *scene) { pt.Start(s.r, s.a, m); clear(s.a.Annotations) }, holding("Failed Overridden"), 0},
		"another won the race": {func(s *scene) {
			pt.Start(s.r, pt.Tenant("a1"), 0)
			s.a.Annotations[v1alpha1.RolloutAnnotation] = "other"
		}, holding("Pending OtherRollout"), 0},
		"a start that was never made has no deadline": {func(s *scene) { pt.Start(s.r, pt.Tenant("a1"), time.Hour) }, holding("Updating"), 0},
		"nodes joined by hand lag":                    {byHand, holding("Soaking"), 10 * m},
		"and AllNodes waits for them": {
			func(s *scene) { byHand(s); s.r.Spec.CompleteWhen = v1alpha1.CompleteWhenAllNodes }, holding("Updating"), 29 * m,
		},
		"a refresh is not yet taken up": {func(s *scene) {
			byHand(s)
			s.r.Spec.RefreshComponents = true
			s.r.Status.Target = TargetOf(s.r)
		}, holding("Updating"), 29 * m},

		"through its soak":     {func(s *scene) { s.soaking(10 * m) }, "a1 Done, b1 Updating", 0},
		"unhealthy in it":      {func(s *scene) { s.soaking(m); pt.Set(s.a, "Degraded", true, pt.Now) }, holding("Failed Unhealthy"), 0},
		"paused in it":         {func(s *scene) { s.soaking(m); pt.Set(s.a, "Paused", true, pt.Now) }, holding("Failed Unhealthy"), 0},
		"an outage went by":    {func(s *scene) { s.soaking(time.Hour); s.a.Status.Conditions[0].LastTransitionTime.Time = pt.Now }, holding("Failed Unhealthy"), 0},
		"a node is joining":    {func(s *scene) { s.soaking(10 * m); s.unreadyNode(m) }, holding("Soaking"), m},
		"a node stays unready": {func(s *scene) { s.soaking(5 * m); s.unreadyNode(2 * m) }, holding("Failed Unhealthy"), 0},

		"a halt stands":            {failed, holding("Failed"), 0},
		"a budget lets it go on":   {func(s *scene) { failed(s); s.r.Spec.MaxFailures = 1 }, "a1 Failed, b1 Updating", 0},
		"a retry waits for a rest": {func(s *scene) { failed(s); s.r.Spec.Retry = 1 }, holding("Pending Busy"), 0},
		"a new target starts anew": {func(s *scene) { failed(s); s.a, s.r.Spec.Version = pt.Tenant("a1"), "v1.34.4" }, holding("Updating"), 0},
		"a name twice":             {func(s *scene) { s.r.Spec.Waves[0].Name = LastWave }, "spec.waves", 0},
		"a faulty selector":        {func(s *scene) { s.r.Spec.Waves[0].Selector.MatchLabels["a b"] = "" }, "spec.waves[0].selector", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := &scene{r: pt.Rollout("up", "a"), a: pt.Tenant("a1"), b: pt.Tenant("b1")}
			s.r.Spec.Waves[0].Soak, s.r.Spec.MaxConcurrent = &metav1.Duration{Duration: 10 * m}, new(intstr.FromInt32(5))
			c.given(s)
			plan, err := Next(s.r, Fleet{
				Now: pt.Now, Tenants: []v1alpha1.TenantCluster{*s.b, *s.a}, Rollouts: sets.New("up", "other"), Policies: func(string) policyrules.Set {
					return policyrules.Set{&s.policy}
				},
			})
			got := pt.States(plan.Tenants)
			if err != nil {
				got, _, _ = strings.Cut(err.Error(), ":")
			}
			if diff := cmp.Diff([]any{c.want, c.wake}, []any{got, max(plan.Wake.Sub(pt.Now), 0)}); diff != "" {
				t.Errorf("states and wake (-want +got):\n%s", diff)
			}
		})
	}
}

func fleetOf(n int) Fleet {
	fleet := Fleet{Now: pt.Now, Policies: func(string) policyrules.Set { return nil }}
	for i := range n {
		fleet.Tenants = append(fleet.Tenants, *pt.Tenant(fmt.Sprint("a", i)))
	}
	return fleet
}

func TestTooManyTenantsAreRefused(t *testing.T) {
	if _, err := Next(pt.Rollout("up"), fleetOf(MaxTenants+1)); err == nil || !strings.Contains(err.Error(), "at most 2000") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkNextAt1000Tenants(b *testing.B) {
	for fleet, rollout := fleetOf(1000), pt.Rollout("up", "b", "a"); b.Loop(); {
		if _, err := Next(rollout, fleet); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTheFirstFailuresKeepTheirWholeCause(t *testing.T) {
	rollout, lengths := pt.Rollout("r"), map[int]int{}
	for i := range 60 {
		rollout.Status.Tenants = append(rollout.Status.Tenants,
			v1alpha1.RolloutTenant{Name: fmt.Sprint(i), State: v1alpha1.StateFailed, Message: strings.Repeat("x", 1000)})
	}
	plan, err := Next(rollout, Fleet{})
	for _, tenant := range plan.Tenants {
		lengths[len(tenant.Message)]++
	}
	if diff := cmp.Diff(map[int]int{1000: 50, 240: 10}, lengths); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
