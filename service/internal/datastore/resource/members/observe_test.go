package members

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/datastore/datastoretest"
)

func pod(index string, conditions ...corev1.PodCondition) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: dt.Owned("STORE-" + index), Status: corev1.PodStatus{Conditions: conditions}}
}

func claim(phase corev1.PersistentVolumeClaimPhase, class string, age time.Duration) *corev1.PersistentVolumeClaim {
	made := &corev1.PersistentVolumeClaim{ObjectMeta: dt.Owned("data-STORE-2")}
	made.CreationTimestamp, made.Spec.StorageClassName, made.Status.Phase = metav1.NewTime(dt.Now.Add(-age)), &class, phase
	return made
}

func TestObserve(t *testing.T) {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	unschedulable := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "no room"}
	twoReady := func(more ...client.Object) []client.Object { return append(more, pod("0", ready), pod("1", ready)) }
	const one = "1 of 3 members are unavailable: "

	for name, c := range map[string]struct {
		objects []client.Object
		// served and forming say what earlier passes left in the status.
		served, forming bool
		ready           int32
		reason, message string
	}{
		"all are ready": {objects: twoReady(pod("2", ready)), ready: 3},
		"no pod yet": {reason: "Provisioning",
			message: "3 of 3 members are unavailable: pod berth/STORE-2 does not exist; if that lasts, the events of its StatefulSet say why."},
		"a young claim is a normal start": {objects: twoReady(pod("2"), claim(corev1.ClaimPending, "", time.Second)),
			ready: 2, reason: "Provisioning", message: one + "pod STORE-2 is starting."},
		"an old claim names its class": {objects: twoReady(pod("2"), claim(corev1.ClaimPending, "fast", time.Minute)), ready: 2, reason: "VolumePending",
			message: one + "claim berth/data-STORE-2 has no volume; check that StorageClass fast exists and can provide one; pod STORE-2 is starting."},
		"the scheduler's word needs no wait": {objects: twoReady(pod("2", unschedulable), claim(corev1.ClaimPending, "", 0)), ready: 2, reason: "VolumePending",
			message: one + "claim berth/data-STORE-2 has no volume; mark a StorageClass as the cluster's default; pod STORE-2 cannot be scheduled: no room."},
		"a fault outranks a start": {objects: []client.Object{pod("0"), pod("2", unschedulable), claim(corev1.ClaimBound, "", time.Hour)},
			reason: "UnavailablePods", message: "3 of 3 members are unavailable: pod STORE-2 cannot be scheduled: no room."},
		"a restart in a store that has served is a fault": {objects: twoReady(pod("2")), served: true,
			ready: 2, reason: "UnavailablePods", message: one + "pod STORE-2 is starting."},
		"the last member of a first start is no fault": {objects: twoReady(pod("2")), served: true, forming: true,
			ready: 2, reason: "Provisioning", message: one + "pod STORE-2 is starting."},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, r := setUp(t, c.objects...)
			cc := dt.Pass(3)
			if c.served {
				cc.Object.Status.Version = "3.6.17"
			}
			if c.forming {
				cc.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionTrue, v1alpha1.ReasonProvisioning, "")
			}
			dt.Expect(t, dt.Effects{Writes: creations}, cluster.Run(t, r.EnsureCreated, cc))
			cc.Members.Problem.Message = dt.Short(cc.Members.Problem.Message)
			dt.Expect(t, controllercontext.Members{Wanted: 3, Ready: c.ready, Problem: controlloop.Cause{Reason: c.reason, Message: c.message}}, cc.Members)
		})
	}
}
