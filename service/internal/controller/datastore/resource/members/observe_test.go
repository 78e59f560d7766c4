package members

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/testenv"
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
			testenv.Equal(t, "result", dt.Effects{Writes: creations}, cluster.Run(t, r.EnsureCreated, cc))
			cc.Members.Problem.Message = dt.Short(cc.Members.Problem.Message)
			testenv.Equal(t, "result",
				controllercontext.Members{Wanted: 3, Ready: c.ready, Problem: controlloop.Cause{Reason: c.reason, Message: c.message}}, cc.Members)
		})
	}
}

func TestObserveChangesAndLosses(t *testing.T) {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	volume := func(ordinal string, uid types.UID, phase corev1.PersistentVolumeClaimPhase) client.Object {
		made := &corev1.PersistentVolumeClaim{ObjectMeta: dt.Owned("data-STORE-" + ordinal)}
		made.UID, made.Status.Phase = uid, phase
		return made
	}
	kept := func(ordinal string) client.Object { return volume(ordinal, "old", corev1.ClaimBound) }
	unseeded := pod("1")
	unseeded.Status.InitContainerStatuses = []corev1.ContainerStatus{
		{Name: "seed", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}},
	}
	three := []v1alpha1.MemberState{voting, voting, voting}
	type result struct {
		Quorum bool
		Reason string
	}
	for name, c := range map[string]struct {
		states  []v1alpha1.MemberState
		objects []client.Object
		want    result
	}{
		"a member that joins is no fault": {[]v1alpha1.MemberState{voting, joining}, []client.Object{pod("0", ready), pod("1")}, result{true, ""}},
		"unless it cannot start":          {[]v1alpha1.MemberState{voting, joining}, []client.Object{pod("0", ready), unseeded}, result{true, "UnavailablePods"}},
		"pods are down, and volumes kept": {three, []client.Object{kept("0"), kept("1"), kept("2")}, result{false, "UnavailablePods"}},
		"two volumes of three are enough": {three, []client.Object{kept("0"), kept("1")}, result{false, "UnavailablePods"}},
		"one of three is not":             {three, []client.Object{kept("0"), volume("1", "old", corev1.ClaimLost)}, result{false, "DataLost"}},
		"a loss during a replacement": {
			[]v1alpha1.MemberState{voting, voting, v1alpha1.MemberRejoining}, []client.Object{kept("0"), kept("2")}, result{false, "DataLost"},
		},
		"the only volume is a new one":      {three[:1], []client.Object{volume("0", "new", corev1.ClaimBound)}, result{false, "DataLost"}},
		"the data is back in another claim": {three[:1], []client.Object{volume("0", "new", corev1.ClaimBound), pod("0", ready)}, result{true, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, r := setUp(t, c.objects...)
			cc := dt.Pass(3)
			cc.Object.Status.Version, cc.Object.Status.Members = "3.6.17", dt.Members(c.states...)
			for i := range c.states {
				cc.Object.Status.Members[i].ClaimUID = "old"
			}
			cluster.Run(t, r.EnsureCreated, cc)
			testenv.Equal(t, "result", c.want, result{cc.Members.Quorum(), cc.Members.Problem.Reason})
		})
	}
}
