package nextimage

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/nodepool/podfault"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/workers/poolkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects, Settings: pooltest.Settings, Faults: &podfault.Faults{
		Objects: w.Objects, KVMResource: "example.com/kvm", FailedAfter: 2 * time.Minute,
	}})
	w.Must(err)
	return r.EnsureCreated
}

type state struct {
	Writes  []string
	Fetched bool
}

func TestEnsureCreated(t *testing.T) {
	behind := func(w *ft.World) { pooltest.Running(w, v1alpha1.ClaimJoined).Claim.Version = ft.Older }
	check := func(w *ft.World) *corev1.Pod {
		deployment := nodespec.Renderer{Settings: pooltest.Settings, Pool: w.Pool, Tenant: w.Tenant}.ImageCheck(ft.Version)
		deployment.Labels = poolkey.Objects(w.Pool).Labels(nil)
		pod := pooltest.ReadyPod(deployment, w.Now.Add(-time.Hour))
		w.Others = append(w.Others, deployment, pod)
		return pod
	}
	applied := []string{"update Deployment"}
	ft.Run(t, func(w *ft.World) (state, []*chain.Error) {
		cc := pooltest.Observed(w)
		errs := ft.Call(w, cc, created(w))
		return state{w.Writes(), cc.Hosts[0].Status.Agent.Fetched == ft.Version}, errs
	}, ft.Cases[state]{
		"a host fetches by itself":      {Given: func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "a1") }},
		"a new pool needs no check":     {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }},
		"a new version is checked":      {Given: behind, State: state{Writes: []string{"create Deployment"}}},
		"an image that runs is fetched": {Given: func(w *ft.World) { behind(w); check(w) }, State: state{applied, true}},
		"a node that joins proves nothing": {Given: func(w *ft.World) { behind(w); pooltest.Claimed(w, v1alpha1.ClaimJoining) },
			State: state{Writes: []string{"create Deployment"}}},
		"a missing image drains no node": {Want: []string{"invalid UnavailablePods"}, State: state{Writes: applied}, Says: []string{"cannot pull"},
			Given: func(w *ft.World) {
				behind(w)
				check(w).Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
					{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}},
				}}
			}},
		"the check ends with the first node": {State: state{[]string{"delete Deployment"}, true}, Given: func(w *ft.World) {
			behind(w)
			pooltest.Running(w, v1alpha1.ClaimUpgrading)
			check(w)
		}},
	})
}
