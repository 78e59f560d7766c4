package owner

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/cluster/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool) func(*ct.World) (metav1.ConditionStatus, []*chain.Error) {
	return func(w *ct.World) (metav1.ConditionStatus, []*chain.Error) {
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Infrastructure, w.Now))
		errs := ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Reader: w.Objects.Client})))
		return cc.Condition(v1alpha1.ConditionOwnerFound).Status, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	waits := []string{"waiting WaitingForOwner"}
	ct.Run(t, calling(false), ct.Cases[metav1.ConditionStatus]{
		"a reference that is no controller's will do": {State: "True"},
		"the label alone is no adoption": {
			Given: func(w *ct.World) { w.Infrastructure.OwnerReferences = nil }, State: "False", Want: waits, Says: []string{"spec.infrastructureRef"},
		},
		"nor is another group's Cluster": {
			Given: func(w *ct.World) { w.Infrastructure.OwnerReferences[0].APIVersion = "example.com/v1" }, State: "False", Want: waits,
		},
		"the Cluster must exist": {Given: func(w *ct.World) { w.Cluster = nil }, State: "False", Want: waits},
	})
}

func TestEnsureDeleted(t *testing.T) {
	waits := []string{"waiting Terminating"}
	ct.Run(t, calling(true), ct.Cases[metav1.ConditionStatus]{
		"a Machine holds it":       {State: "Unknown", Want: waits, Says: []string{"such as worker"}},
		"so does a BerthMachine":   {Given: func(w *ct.World) { w.Machine = nil }, State: "Unknown", Want: waits, Says: []string{"BerthMachines"}},
		"another Cluster's do not": {Given: func(w *ct.World) { w.Infrastructure.OwnerReferences[0].Name = "green" }, State: "Unknown"},
		"one never adopted goes":   {Given: func(w *ct.World) { w.Infrastructure.OwnerReferences = nil }, State: "Unknown"},
	})
}
