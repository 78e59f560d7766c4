package precondition

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
)

func TestEnsureCreated(t *testing.T) {
	at := func(step v1alpha1.RestoreStep, age time.Duration, protected bool) func(*rt.World) {
		return func(w *rt.World) {
			w.Restore.Status.Step, w.Now = step, rt.Now.Add(age)
			rt.SetCondition(&w.Restore.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonSecretUnusable)
			w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.DeletionProtection = protected })
		}
	}
	expired, protected := rt.Result{Error: "invalid Expired"}, rt.Result{Error: "invalid DeletionProtected"}
	rt.Run(t, func(*rt.World) rt.Method { return (&Resource{}).EnsureCreated }, nil, map[string]rt.Case{
		"the last second":                     {Given: at("", timeToBegin-time.Second, false)},
		"an hour, with what held it up":       {Given: at("", timeToBegin, false), Want: expired, Says: []string{"SecretUnusable"}},
		"a tenant that has not stopped":       {Given: at(v1alpha1.RestoreStopping, timeToBegin, false), Want: expired},
		"a stopped tenant has no new writes":  {Given: at(v1alpha1.RestoreCopying, 72*time.Hour, false)},
		"a protected tenant":                  {Given: at("", 0, true), Want: protected, Says: []string{"spec.deletionProtection"}},
		"protection that comes in the copy":   {Given: at(v1alpha1.RestoreCopying, 0, true), Want: protected},
		"after the switch nothing stops it":   {Given: at(v1alpha1.RestoreStarting, 72*time.Hour, true)},
		"a tenant that does not exist is new": {Given: (*rt.World).Erase},
	})
}

func TestEnsureDeleted(t *testing.T) {
	rt.Run(t, func(*rt.World) rt.Method { return (&Resource{}).EnsureDeleted }, nil, map[string]rt.Case{
		"an old restore can go": {Given: func(w *rt.World) { w.Now = rt.Now.Add(72 * time.Hour) }},
	})
}
