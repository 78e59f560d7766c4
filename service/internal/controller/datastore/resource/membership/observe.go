package membership

import (
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/controller/datastore/memberpod"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
)

// observe joins the status, etcd's list, the members' reports, and the pods and claims that reader shows.
func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context, reader client.Reader, list []etcd.Member) (view, error) {
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	for _, objects := range []client.ObjectList{&pods, &claims} {
		if err := reader.List(ctx, objects, client.InNamespace(r.config.Namespace), client.MatchingLabels(storekey.Selector(cc.Object.Name))); err != nil {
			return view{}, microerror.Mask(err)
		}
	}

	status := cc.Object.Status
	v := view{Now: cc.Now, Wanted: int(cc.Managed().Replicas), Template: cc.Template, Listed: len(list) > 0}
	known := 0
	seatOf := func(ordinal int) (seat, uint64) {
		i := slices.IndexFunc(list, func(m etcd.Member) bool { return m.PeerURL == r.url(cc, ordinal, storekey.PeerPort) })
		if i < 0 {
			return absent, 0
		}
		if known++; list[i].Learner {
			return learner, list[i].ID
		}
		return voter, list[i].ID
	}
	for ordinal, recorded := range status.Members {
		m := member{StoreMember: recorded, Pod: podNamed(pods.Items, recorded.Name), Claim: claimNamed(claims.Items, storekey.Claim(recorded.Name))}
		m.Seat, m.SeatID = seatOf(ordinal)
		if i := slices.IndexFunc(cc.Reports, func(report etcd.Report) bool { return report.Endpoint == r.url(cc, ordinal, storekey.ClientPort) }); i >= 0 {
			origin := cc.Reports[i].Origin
			m.Answers = max(origin, 1) == status.InitialRevision
			m.Leader = cc.Reports[i].Leader
			m.Diverged = origin != 0 && !m.Answers
		}
		v.Members = append(v.Members, m)
	}
	if len(v.Members) < v.Wanted {
		v.Next, _ = seatOf(len(v.Members))
	}
	v.Strangers = known < len(list)
	return v, nil
}

func (r *Resource) url(cc *controllercontext.Context, ordinal, port int) string {
	return storekey.MemberURL(cc.Object.Name, r.config.Namespace, storekey.Member(cc.Object.Name, ordinal), port)
}

func podNamed(pods []corev1.Pod, name string) pod {
	i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Name == name })
	if i < 0 {
		return pod{}
	}
	found := &pods[i]
	health := podhealth.Of(found)
	return pod{
		UID: found.UID, Stamp: storekey.StampOf(found.Annotations), Terminating: found.DeletionTimestamp != nil, Scheduled: found.Spec.NodeName != "",
		Ready: health.Ready, Faulty: health.Faulty, Pulling: memberpod.Pulling(found), Since: memberpod.Since(found),
		ContainersReady: podhealth.ContainersReady(found),
	}
}

func claimNamed(claims []corev1.PersistentVolumeClaim, name string) claim {
	i := slices.IndexFunc(claims, func(c corev1.PersistentVolumeClaim) bool { return c.Name == name })
	if i < 0 {
		return claim{}
	}
	phase := claims[i].Status.Phase
	return claim{UID: claims[i].UID, Bound: phase == corev1.ClaimBound, Lost: phase == corev1.ClaimLost, Terminating: claims[i].DeletionTimestamp != nil}
}
