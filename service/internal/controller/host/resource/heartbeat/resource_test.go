package heartbeat

import (
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct{ Reachable, Mirror, Said string }

// calling makes a second call, after a silence, if that is not zero.
func calling(deleting bool, silence time.Duration) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects, Pulses: &Pulses{}, Mirror: "https://default"})
		w.Must(err)
		method := r.EnsureCreated
		if deleting {
			method = r.EnsureDeleted
		}
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Hosts[0], w.Now))
		errs := ft.Call(w, cc, method)
		if silence > 0 {
			cc.Now = cc.Now.Add(silence)
			errs = ft.Call(w, cc, method)
		}
		status := cc.Object.Status
		s := state{string(cc.Condition(v1alpha1.ConditionReachable).Status), status.Mirror, status.Agent.Released}
		if failure := status.Agent.Failure; failure != nil {
			s.Said = failure.Reason + ": " + failure.Message
		}
		return s, errs
	}
}

// reports gives a host a Lease, renewed by a clock that is far off.
func reports(report string, edits ...func(*ft.World, *v1alpha1.Host)) func(*ft.World) {
	return func(w *ft.World) {
		host := w.Free("a1")
		lease := &coordinationv1.Lease{ObjectMeta: hostkey.Named(host), Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(time.Unix(1, 0)))}}
		lease.Annotations, w.Others = map[string]string{agentprotocol.ReportAnnotation: report}, []client.Object{lease}
		for _, edit := range edits {
			edit(w, host)
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	alive, unreadable := state{Reachable: "True", Mirror: "https://default"}, []string{"invalid HostUnreachable"}
	mirror := func(text string) func(*ft.World) {
		return reports("{}", func(_ *ft.World, h *v1alpha1.Host) { h.Spec.Mirror = text })
	}
	silent := func(w *ft.World, h *v1alpha1.Host) { w.Silence(h, time.Hour) }
	ft.Run(t, calling(false, 0), ft.Cases[state]{
		"nothing is known before the first heartbeat": {
			Given: func(w *ft.World) { w.Free("a1").Status.Machine = nil }, State: state{Reachable: "Unknown", Mirror: "https://default"},
		},
		"a machine's clock does not matter":      {Given: reports("{}"), State: alive},
		"a host comes back with a new heartbeat": {Given: reports("{}", silent), State: alive},
		"but not with a restart of the operator": {
			Given: reports("{}", silent, func(_ *ft.World, h *v1alpha1.Host) {
				h.Status.LastHeartbeat = new(metav1.NewMicroTime(time.Unix(1, 0)))
			}),
			State: state{Reachable: "False", Mirror: "https://default"},
		},
		"a mirror may be spelt loosely": {Given: mirror(" Mirror.Example/k8s/\n"), State: state{Reachable: "True", Mirror: "https://mirror.example/k8s"}},
		"a mirror holds no password": {
			Given: mirror("https://a:b@c"), Want: []string{"invalid ValidationFailed"}, State: state{Reachable: "True"}, Says: []string{"spec.mirror"},
		},
		"a report that is no JSON":      {Given: reports("{"), Want: unreadable, State: alive},
		"a report that is far too long": {Given: reports(strings.Repeat(" ", 1<<15) + "{}"), Want: unreadable, State: alive, Says: []string{"longer than"}},
		"an agent's words are kept safe": {
			Given: reports(`{"machine": {"memory": "1e2000000000"}, "agent": {"failure": {"reason": "no reason!", "message": "a\u001b[2Jb"}}}`),
			State: state{"True", "https://default", "ReconcileError: a [2Jb"},
		},
	})
	ft.Run(t, calling(false, maxSilence), ft.Cases[state]{
		"silence makes a host unreachable": {Given: reports("{}"), State: state{Reachable: "False", Mirror: "https://default"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true, 0), ft.Cases[state]{
		"the word of a reset still arrives": {Given: reports(`{"agent": {"released": "claim"}}`), State: state{Reachable: "True", Said: "claim"}},
	})
}
