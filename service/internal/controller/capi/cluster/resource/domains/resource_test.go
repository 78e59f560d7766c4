package domains

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/cluster/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Provisioned bool
	Count       int
	First       string
}

func calling(deleting bool) func(*ct.World) (state, []*chain.Error) {
	return func(w *ct.World) (state, []*chain.Error) {
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Infrastructure, w.Now))
		errs := ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Reader: w.Objects.Client})))
		status := cc.Object.Status
		return state{status.Initialization.Provisioned, len(status.FailureDomains), append(status.FailureDomains, clusterv1.FailureDomain{})[0].Name}, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	ct.Run(t, calling(false), ct.Cases[state]{
		"hosts may come later":         {State: state{true, 0, ""}},
		"each domain once, in order":   {Given: func(w *ct.World) { w.Free("b1", "a1", "a2", "c1").Spec.FailureDomain = "" }, State: state{true, 2, "a"}},
		"none of a host that is going": {Given: func(w *ct.World) { ft.Deleted(w.Free("b1", "a1"), 0) }, State: state{true, 1, "b"}},
		"only of the selected hosts": {State: state{true, 1, "b"}, Given: func(w *ct.World) {
			w.Free("a1", "b1").Labels = map[string]string{"disk": "ssd"}
			w.Infrastructure.Spec.Hosts.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"disk": "ssd"}}
		}},
		"no more than a Cluster takes": {State: state{true, 100, "0"}, Given: func(w *ct.World) {
			for i := range 101 {
				w.Free(fmt.Sprint("a", i)).Spec.FailureDomain = fmt.Sprint(i)
			}
		}},
		"a bad selector is named": {Want: []string{"invalid ValidationFailed"}, Says: []string{"spec.hosts.selector of BerthCluster hosts"},
			Given: func(w *ct.World) {
				w.Infrastructure.Spec.Hosts.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"a b": ""}}
			}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[state]{"nothing is published": {Given: func(w *ct.World) { w.Free("a1") }}})
}
