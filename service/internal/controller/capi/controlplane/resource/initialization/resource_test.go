package initialization

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool, available metav1.ConditionStatus) func(*ct.World) (string, []*chain.Error) {
	return func(w *ct.World) (string, []*chain.Error) {
		cc := w.PlaneContext()
		meta.FindStatusCondition(cc.Tenant.Status.Conditions, v1alpha1.ConditionReady).Status = available
		errs := ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Client: w.Objects.Client})))
		initialized := cc.Object.Status.Initialization.ControlPlaneInitialized
		w.Find(w.Plane)
		return fmt.Sprint(w.Plane.Spec.ControlPlaneEndpoint, " ", initialized), errs
	}
}

func TestEnsureCreated(t *testing.T) {
	given := func(port int32) func(*ct.World) {
		return func(w *ct.World) {
			w.Plane.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{Host: "front", Port: port}
		}
	}
	ct.Run(t, calling(false, metav1.ConditionTrue), ct.Cases[string]{
		"the endpoint is stored first": {State: "[fd00::1]:6443 false"},
		"a given host gets the port":   {Given: given(0), State: "front:6443 false"},
		"it is never changed":          {Given: given(443), State: "front:443 true"},
	})
	ct.Run(t, calling(false, metav1.ConditionFalse), ct.Cases[string]{"an address is not final before it serves": {State: ":0 false"}})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true, metav1.ConditionTrue), ct.Cases[string]{"nothing is published": {State: ":0 false"}})
}
