package quota

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/testenv"
)

type state struct{ Used, Quota string }

func reported(tenant proxyreport.Tenant) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		tenant.Quota = 10 * mebibyte
		w.Reports.Tenant = tenant
	}
}

func TestEnsureCreated(t *testing.T) {
	created := func(w *tt.World) tt.Method {
		r, err := New(Config{Reports: w.Reports, Tenants: w.Tenants})
		w.Must(err)
		return r.EnsureCreated
	}
	look := func(_ *tt.World, pass tt.Pass) state {
		if usage := pass.Object.Status.Usage; usage.Used != nil {
			return state{usage.Used.String(), usage.Quota.String()}
		}
		return state{}
	}
	exceeded := tt.Result{Conditions: tt.Conditions{"WithinQuota": "False QuotaExceeded"}, Errors: []string{"invalid QuotaExceeded"}}
	full, busy := reported(proxyreport.Tenant{Used: 10 * mebibyte}), reported(proxyreport.Tenant{Used: 1, Throttled: proxyreport.History})
	tt.Run(t, created, look, tt.Cases[state]{
		"no report yet": {Given: (*tt.World).Running},
		"little used": {
			Given: reported(proxyreport.Tenant{Used: 1}), Want: tt.Result{Conditions: tt.Conditions{"WithinQuota": "True Available"}}, State: state{"1Mi", "10Mi"},
		},
		"nearly used": {
			Given: reported(proxyreport.Tenant{Used: 8 * mebibyte}),
			Want:  tt.Result{Conditions: tt.Conditions{"WithinQuota": "True QuotaNearlyUsed"}}, State: state{"8Mi", "10Mi"},
		},
		"used up": {Given: full, Want: exceeded, State: state{"10Mi", "10Mi"}, Says: []string{"quota of 10Mi", "raise spec.dataStore.quota"}},
		"a write that does not fit": {
			Given: reported(proxyreport.Tenant{Used: 9 * mebibyte, Refused: mebibyte + 1}), Want: exceeded, State: state{"9Mi", "10Mi"},
		},
		"a restart of the operator lifts nothing": {
			Given: full, Then: func(w *tt.World) { w.Reports.Tenant = proxyreport.Tenant{} }, Want: tt.Result{Errors: exceeded.Errors}, State: state{"10Mi", "10Mi"},
		},
		"a store that is down": {
			Given: reported(proxyreport.Tenant{Used: 1}),
			Then: func(w *tt.World) {
				w.Set(v1alpha1.ConditionDataStoreReady, metav1.ConditionFalse, v1alpha1.ReasonDataStoreUnavailable)
			},
			Want: tt.Result{Conditions: tt.Conditions{"WithinQuota": "Unknown DataStoreUnavailable"}}, State: state{"1Mi", "10Mi"},
		},
		"over its share": {
			Given: busy, Want: tt.Result{Conditions: tt.Conditions{"WithinQuota": "True Available", "WithinShare": "False Throttled"}}, State: state{"1Mi", "10Mi"},
			Says: []string{"last ten minutes", "None is refused"},
		},
		"within its share again": {
			Given: busy, Then: func(w *tt.World) { w.Reports.Tenant.Throttled = "" },
			Want: tt.Result{Conditions: tt.Conditions{"WithinShare": "True Available"}}, State: state{"1Mi", "10Mi"},
		},
	})
}

func TestShownSizeDoesNotFlicker(t *testing.T) {
	last := quantity(3 * mebibyte)
	for used, want := range map[int64]string{3*mebibyte + 1: "4Mi", 2 * mebibyte: "3Mi", mebibyte + 1: "2Mi"} {
		testenv.Equal(t, fmt.Sprint(used), want, shown(used, last).String())
	}
}
