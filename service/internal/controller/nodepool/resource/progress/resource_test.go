package progress

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool) func(*ft.World) (string, []*chain.Error) {
	return func(w *ft.World) (string, []*chain.Error) {
		r, err := New()
		w.Must(err)
		method := r.EnsureCreated
		if deleting {
			ft.Deleted(w.Pool, 0)
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, pooltest.Observed(w), method)
		claim := cmp.Or(w.Stored()[0].Status.Claim, &v1alpha1.HostClaim{Step: "free"})
		state := strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", claim.Step, claim.Version, claim.NextVersion, claim.Trust)), " ")
		if at := claim.NodeMissingAt; at != nil {
			state += fmt.Sprint(", asked to register ", w.Now.Sub(at.Time), " ago")
		}
		return state, errs
	}
}

type edit = func(*ft.World, *v1alpha1.Host)

func at(step v1alpha1.ClaimStep, edits ...edit) func(*ft.World) {
	return func(w *ft.World) {
		host := w.Member(step, "a1")
		for _, e := range edits {
			e(w, host)
		}
	}
}

func behind(w *ft.World, h *v1alpha1.Host)   { w.Behind(h) }
func dead(w *ft.World, h *v1alpha1.Host)     { w.Silence(h, time.Minute) }
func clean(_ *ft.World, h *v1alpha1.Host)    { h.Status.Agent = v1alpha1.AgentStatus{} }
func nodeless(w *ft.World, h *v1alpha1.Host) { w.Workers.Drop(h.Name) }
func later(w *ft.World, _ *v1alpha1.Host)    { w.Now = w.Now.Add(10 * time.Minute) }
func released(_ *ft.World, h *v1alpha1.Host) {
	h.Status.Agent = v1alpha1.AgentStatus{Released: h.Status.Claim.ID}
}
func takenBack(w *ft.World, _ *v1alpha1.Host) { w.Pool.Status.Version = ft.Older }

func asked(ago time.Duration) edit {
	return func(w *ft.World, h *v1alpha1.Host) {
		h.Status.Claim.NodeMissingAt = new(metav1.NewTime(w.Now.Add(-ago)))
	}
}

func rotating(stage v1alpha1.RotationStage, trust string) edit {
	return func(w *ft.World, h *v1alpha1.Host) {
		w.Tenant.Status.Certificates.Rotation.CA, h.Status.Claim.Trust = v1alpha1.KeyRotation{Stage: stage, Target: 2}, trust
	}
}

func TestEnsureCreated(t *testing.T) {
	const joining, joined, upgrading = v1alpha1.ClaimJoining, v1alpha1.ClaimJoined, v1alpha1.ClaimUpgrading
	ft.Run(t, calling(false), ft.Cases[string]{
		"a host in service stays":                  {Given: at(joined), State: "Joined v1.34.3"},
		"a join not yet begun takes a new version": {Given: at(joining, behind, clean), State: "Joining v1.34.3"},
		"a slow join needs no Node yet": {
			Given: at(joining, nodeless, func(_ *ft.World, h *v1alpha1.Host) { h.Status.Agent.Version = "" }), State: "Joining v1.34.3",
		},
		"a quarantined host is let go": {
			Given: at(joining, func(_ *ft.World, h *v1alpha1.Host) { h.Status.Quarantine = &v1alpha1.Quarantine{} }), State: "Resetting v1.34.3",
		},
		"so is one that fails a check": {
			Given: at(joining, clean, func(_ *ft.World, h *v1alpha1.Host) { h.Status.Agent.FailedChecks = make([]v1alpha1.FailedCheck, 1) }), State: "Resetting v1.34.3",
		},
		"a missing Node is registered again":      {Given: at(joined, nodeless), State: "Joined v1.34.3, asked to register 0s ago"},
		"the kubelet has its time":                {Given: at(joined, nodeless, asked(time.Second)), State: "Joined v1.34.3, asked to register 1s ago"},
		"and is then asked again, never reset":    {Given: at(joined, nodeless, later, asked(time.Hour)), State: "Joined v1.34.3, asked to register 0s ago"},
		"the request ends with the Node's return": {Given: at(joined, asked(time.Second)), State: "Joined v1.34.3"},
		"a join that has just ended is not hurried": {
			Given: at(joining, nodeless, func(w *ft.World, h *v1alpha1.Host) { h.Status.Claim.Since.Time = w.Now }), State: "Joining v1.34.3",
		},
		"a restored Node of an earlier claim is its": {
			Given: at(joined, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Node("a1").ClaimID = "old" }), State: "Joined v1.34.3",
		},
		"a machine that was wiped joins anew": {Given: at(joined, clean), State: "Resetting v1.34.3"},
		"a Node that lost its labels is still its": {
			Given: at(joined, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Node("a1").ClaimID = "" }), State: "Joined v1.34.3",
		},
		"a dead host is for placement to replace":  {Given: at(joined, dead, nodeless), State: "Joined v1.34.3"},
		"the next version is fetched ahead":        {Given: at(joined, takenBack), State: "Joined v1.34.3 v1.33.4"},
		"a drain for a version taken back ends":    {Given: at(v1alpha1.ClaimDraining, behind, takenBack), State: "Joined v1.33.4"},
		"a drained node follows a changed version": {Given: at(upgrading, takenBack), State: "Upgrading v1.33.4"},
		"an upgrade waits for the Node's own word": {
			Given: at(upgrading, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Node("a1").Version = ft.Older }), State: "Upgrading v1.34.3",
		},
		"and ends with it":                         {Given: at(upgrading), State: "Joined v1.34.3"},
		"a node does not move before the CA signs": {Given: at(joined, rotating(v1alpha1.StageTrusting, "moved-1")), State: "Joined v1.34.3 moved-1"},
		"it moves when the rotation waits for it":  {Given: at(joined, rotating(v1alpha1.StageMoving, "moved-1")), State: "Joined v1.34.3 moving-2"},
		"and drops the old CA afterwards":          {Given: at(joined, rotating("", "moving-2")), State: "Joined v1.34.3 moved-2"},
		"a deleted host leaves":                    {Given: at(joined, func(_ *ft.World, h *v1alpha1.Host) { ft.Deleted(h, 0) }), State: "Leaving v1.34.3"},
		"a drain for a scale-down is never forced": {Given: at(v1alpha1.ClaimLeaving, later), State: "Leaving v1.34.3"},
		"nothing waits for a dead host":            {Given: at(v1alpha1.ClaimLeaving, dead), State: "Abandoned v1.34.3"},
		"or for a reset that takes too long":       {Given: at(v1alpha1.ClaimResetting, later), State: "Abandoned v1.34.3"},
		"a clean host is held until its Node goes": {Given: at(v1alpha1.ClaimResetting, released, later), State: "Resetting v1.34.3"},
		"a paused host is left alone": {
			Given: at(upgrading, func(_ *ft.World, h *v1alpha1.Host) { h.Annotations = map[string]string{v1alpha1.PausedAnnotation: ""} }), State: "Upgrading v1.34.3",
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	going := func(w *ft.World, _ *v1alpha1.Host) { ft.Deleted(w.Tenant, 0) }
	noTenant := func(w *ft.World, _ *v1alpha1.Host) { w.Tenant, w.Workers.Down = nil, true }
	hibernated := func(asked, accepted bool) edit {
		return func(w *ft.World, _ *v1alpha1.Host) {
			w.Tenant.Spec.Hibernated = asked
			w.Tenant.Status.AcceptedSpec = &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"hibernated": %t}`, accepted)}
		}
	}
	ft.Run(t, calling(true), ft.Cases[string]{
		"a hibernated tenant has no API to drain through": {Given: at(v1alpha1.ClaimLeaving, hibernated(true, true)), State: "Resetting v1.34.3"},
		"nor has one whose wake was refused":              {Given: at(v1alpha1.ClaimLeaving, hibernated(false, true)), State: "Resetting v1.34.3"},
		"one whose hibernation was refused is drained":    {Given: at(v1alpha1.ClaimLeaving, hibernated(true, false)), State: "Leaving v1.34.3"},

		"every host leaves":             {Given: at(v1alpha1.ClaimUpgrading, noTenant), State: "Leaving v1.34.3"},
		"a drain has its time":          {Given: at(v1alpha1.ClaimLeaving), State: "Leaving v1.34.3"},
		"and no more":                   {Given: at(v1alpha1.ClaimLeaving, later), State: "Resetting v1.34.3"},
		"a tenant that goes is drained": {Given: at(v1alpha1.ClaimLeaving, going), State: "Leaving v1.34.3"},
		"unless its API has stopped": {
			Given: at(v1alpha1.ClaimLeaving, going, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Down = true }), State: "Resetting v1.34.3",
		},
		"a clean host needs no tenant": {Given: at(v1alpha1.ClaimResetting, released, noTenant), State: "free"},
	})
}
