package sleep

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 500) }

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Tenants: w.Tenants})
	w.Must(err)
	return r
}

func observe(_ *tt.World, p tt.Pass) string {
	switch sleep := p.Object.Status.Sleep; {
	case sleep.Maintenance:
		return "maintenance"
	case sleep.Since != nil:
		return "asleep"
	case sleep.AwakeSince != nil:
		return "awake"
	default:
		return ""
	}
}

// idle is a tenant behind the gateway that nobody has used for as long as its spec allows.
func idle(more ...func(*tt.World)) func(*tt.World) {
	return func(w *tt.World) {
		w.Now = w.Now.Truncate(time.Hour)
		w.Tenant.Spec.Endpoint.Type, w.Tenant.Spec.Sleep.After = v1alpha1.EndpointGateway, &metav1.Duration{Duration: time.Hour}
		w.Running()
		w.Tenant.Status.Nodes, w.Tenant.Status.Sleep.AwakeSince = &v1alpha1.NodesStatus{}, new(metav1.NewTime(w.Now))
		w.Now = w.Now.Add(time.Hour)
		for _, edit := range more {
			edit(w)
		}
	}
}

func annotated(name, value string) func(*tt.World) {
	return func(w *tt.World) { metav1.SetMetaDataAnnotation(&w.Tenant.ObjectMeta, name, value) }
}

func used(in time.Duration) func(*tt.World) {
	return func(w *tt.World) { annotated(v1alpha1.LastUsedAnnotation, w.Now.Add(in).Format(time.RFC3339))(w) }
}

// scheduled has the tenant's off hours begin now, and last for two hours.
func scheduled(w *tt.World) {
	w.Tenant.Spec.Sleep = v1alpha1.Sleep{Schedule: &v1alpha1.SleepSchedule{Sleep: w.Now.Format("0 15 * * *"), Wake: w.Now.Add(2 * time.Hour).Format("0 15 * * *")}}
}

func running(workload tenantapi.Workload) func(*tt.World) {
	return func(w *tt.World) {
		w.Tenants.Run(tt.Version)
		w.Tenants.Running, w.Tenant.Status.Nodes.Total = workload, 1
	}
}

func later(by time.Duration) func(*tt.World) { return func(w *tt.World) { w.Now = w.Now.Add(by) } }

func says(condition string, requeue time.Duration) tt.Result {
	return tt.Result{Conditions: tt.Conditions{v1alpha1.ConditionSleeping: condition}, RequeueAfter: requeue}
}

func TestEnsureCreated(t *testing.T) {
	workloads, maintenance := running(tenantapi.Workload{Pod: "shop/web"}), says("False Maintenance", recheckBusy)
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[string]{
		"no spec.sleep": {Given: (*tt.World).Running},
		"just given spec.sleep": {
			Given: idle(func(w *tt.World) { w.Tenant.Status.Sleep.AwakeSince = nil }), Want: says("False RecentlyUsed", time.Hour), State: "awake",
		},
		"idle":       {Given: idle(), Want: says("True Idle", 0), State: "asleep", Says: []string{"next connection wakes it"}},
		"used":       {Given: idle(used(-time.Minute)), Want: says("False RecentlyUsed", 59*time.Minute), State: "awake"},
		"hibernated": {Given: idle(func(w *tt.World) { w.Tenant.Spec.Hibernated = true })},
		"not Ready": {
			Reason: "Sleep would hide the fault.",
			Given:  idle(func(w *tt.World) { w.Tenant.Status.Conditions = nil }), Want: says("False Busy", recheckBusy), State: "awake",
		},
		"rotating": {Given: idle(func(w *tt.World) { w.Hold(v1alpha1.ConditionRotating) }), Want: says("False Busy", recheckBusy), State: "awake"},
		"an address from before the gateway": {
			Given: idle(func(w *tt.World) { w.Tenant.Status.Endpoint.Kept.Host = "old.example" }),
			Want:  says("False AddressKept", 0), State: "awake", Says: []string{"add old.example to spec.endpoint.retiredHosts"},
		},
		"workloads":     {Given: idle(workloads), Want: says("False WorkloadsRunning", time.Minute), State: "awake", Says: []string{"shop/web"}},
		"unlisted pods": {Given: idle(running(tenantapi.Workload{Failure: "x"})), Want: says("False WorkloadsRunning", time.Minute), State: "awake"},
		"no answer yet": {Given: idle(func(w *tt.World) { w.Tenants.Pending = true }), Want: tt.Result{RequeueAfter: time.Minute}, State: "awake"},
		"empty nodes":   {Given: idle(running(tenantapi.Workload{})), Want: says("True Idle", time.Minute), State: "asleep"},

		"its time to sleep":      {Given: idle(scheduled, workloads, used(-time.Second)), Want: says("True Scheduled", 2*time.Hour), State: "asleep"},
		"before that":            {Given: idle(scheduled, later(-time.Minute)), Want: says("False Scheduled", time.Minute), State: "awake"},
		"its time to wake":       {Given: idle(scheduled), Then: later(2 * time.Hour), Want: says("False Scheduled", 22*time.Hour), State: "awake"},
		"woken in its off hours": {Given: idle(scheduled), Then: used(time.Second), Want: says("False RecentlyUsed", offHoursAfter+time.Second), State: "awake"},

		"left alone":         {Given: idle(), Then: later(1000 * time.Hour), State: "asleep"},
		"a use from before":  {Given: idle(), Then: used(-time.Second), State: "asleep"},
		"a connection":       {Given: idle(), Then: used(time.Second), Want: says("False RecentlyUsed", time.Hour+time.Second), State: "awake"},
		"spec.sleep removed": {Given: idle(), Then: func(w *tt.World) { w.Tenant.Spec.Sleep = v1alpha1.Sleep{} }},
		"a move":             {Given: idle(), Then: func(w *tt.World) { w.Tenant.Spec.DataStore.Name = "other" }, State: "asleep"},
		"an upgrade":         {Given: idle(), Then: func(w *tt.World) { w.Tenant.Spec.Version = "v1.99.0" }, Want: maintenance, State: "maintenance"},
		"a rollout":          {Given: idle(), Then: annotated(v1alpha1.RolloutAnnotation, "all"), Want: maintenance, State: "maintenance"},
		"a week with nodes":  {Given: idle(running(tenantapi.Workload{})), Then: later(nodesInterval), Want: maintenance, State: "maintenance"},
		"another address": {
			Given: idle(), Then: func(w *tt.World) { w.Adjust = func(cc *controllercontext.Context) { cc.WantedHost = "new.example" } },
			Want: maintenance, State: "maintenance",
		},
		"a restore": {
			Given: idle(), Then: func(w *tt.World) { w.Adjust = func(cc *controllercontext.Context) { cc.Hold = &restorehold.Hold{} } },
			Want: maintenance, State: "maintenance",
		},
		"a backup through a KMS plugin": {
			Given: idle(),
			Then: func(w *tt.World) {
				w.Adjust = func(cc *controllercontext.Context) { cc.Record.KMS = true }
				w.Put(&v1alpha1.TenantBackup{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "b"}, Spec: v1alpha1.TenantBackupSpec{ClusterName: "demo"}})
			},
			Want: maintenance, State: "maintenance",
		},
		"maintenance ends": {Given: idle(), Then: func(w *tt.World) { w.Tenant.Status.Sleep.Maintenance = true }, State: "asleep"},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[string]{
		"nothing changes": {Given: idle(), State: "awake"},
	})
}

func TestWhatPutsToSleepDoesNotWake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(1e9, 0)
		past := func(name string) time.Time {
			return now.Add(-time.Duration(rapid.IntRange(0, 30).Draw(t, name)) * time.Minute)
		}
		c := clock{
			SleepTimes: schedule.SleepTimes{Slept: past("slept"), Woke: past("woke")}, lastUsed: past("used"),
			after: time.Duration(rapid.IntRange(0, 20).Draw(t, "after")) * time.Minute, seesClients: rapid.Bool().Draw(t, "sees"),
		}
		if due, reason := c.due(past("awake"), past("ready")); reason != "" && !due.After(now) {
			testenv.Equal(t, "wakes at once", false, c.wakes(now))
			testenv.Equal(t, "idle too soon", false, reason == v1alpha1.ReasonIdle && now.Sub(c.lastUsed) < c.after)
		}
	})
}
