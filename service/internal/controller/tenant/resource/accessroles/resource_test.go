package accessroles

import (
	"fmt"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
)

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Tenants: w.Tenants})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	is := func(state string) tt.Result {
		return tt.Result{Conditions: tt.Conditions{v1alpha1.ConditionAccessReady: state}}
	}
	granted := func(w *tt.World) {
		w.Connected()
		w.Adjust = func(cc *controllercontext.Context) { cc.Accesses.Roles = map[string]string{"berth:access:a": "view"} }
	}
	bindings := func(w *tt.World, pass tt.Pass) string {
		if _, asked := w.Tenants.Sets["access"]; !asked {
			return "never asked"
		}
		var text string
		for _, binding := range w.Tenants.Contents("access") {
			text += fmt.Sprint(binding["roleRef"].(map[string]any)["name"], " for ", binding["subjects"].([]any)[0].(map[string]any)["name"], " ")
		}
		return text + string(pass.Condition(v1alpha1.ConditionAccessReady).Status)
	}
	tt.Run(t, ensure, bindings, tt.Cases[string]{
		"no access":     {Given: (*tt.World).Connected, State: "never asked"},
		"a role":        {Given: granted, Want: is("True Available"), State: "view for berth:access:a True"},
		"not yet bound": {Given: func(w *tt.World) { granted(w); w.Tenants.Pending = true }, Want: is("False Provisioning"), State: "view for berth:access:a False"},
		"refused": {
			Given: func(w *tt.World) {
				granted(w)
				w.Tenants.Outcomes["access"] = tenantapi.Outcome{Failure: "a webhook says no"}
			},
			Want: is("False ApplyFailed"), State: "view for berth:access:a False", Says: []string{"A webhook says no."},
		},
		"the last one goes": {Given: granted, Then: func(w *tt.World) { w.Adjust = nil }, State: "Unknown"},
	})
}
