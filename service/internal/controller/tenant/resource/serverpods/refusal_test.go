package serverpods

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestRefusalIsAskedForAgain(t *testing.T) {
	const refusalLifetime, retryTime = 15 * time.Second, 3 * time.Second
	w := tt.NewWorld(t)
	w.Addressed()
	runPods(w, 1)
	ensure := ensureCreated(w)
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: w.Tenant.Namespace, Name: "set", Labels: key.Selector(w.Tenant)}}
	refuse := func(message string) {
		set.Status.Conditions = []appsv1.ReplicaSetCondition{{
			Type: appsv1.ReplicaSetReplicaFailure, Status: "True", Reason: "FailedCreate", Message: message, LastTransitionTime: metav1.NewTime(w.Now),
		}}
		w.Put(set)
	}

	refuse(`pods "set-abcde" is forbidden: exceeded quota`)
	w.Workload.Refusal = "what the Deployment has kept"
	fresh := w.Call(ensure)
	testenv.Says(t, strings.Join(fresh.Messages, " "), "cannot be created: exceeded quota")
	testenv.Equal(t, "next look", refusalLifetime, fresh.Result.RequeueAfter)

	w.Now = w.Now.Add(refusalLifetime)
	testenv.Equal(t, "an old refusal", tt.Result{Writes: []string{"status ReplicaSet set"}, RequeueAfter: retryTime}, w.Call(ensure).Result)
	w.Workload.Refusal = ""
	testenv.Equal(t, "the status stands during the retry", tt.Result{RequeueAfter: retryTime}, w.Call(ensure).Result)

	refuse("maximum memory usage per Container is 1Mi")
	testenv.Says(t, strings.Join(w.Call(ensure).Messages, " "), "cannot be created: maximum memory")

	w.Now = w.Now.Add(refusalLifetime)
	w.Call(ensure)
	w.Call(ensure)
	w.Now = w.Now.Add(retryTime)
	testenv.Equal(t, "no refusal follows", awaited, w.Call(ensure).Result.Conditions)
}
