//go:build apiserver

package tenantapi

import (
	"context"
	"strings"
	"testing"
)

// No controller or kubelet runs, so these tests write what those would.

func TestAPIShortfallFollowsAWorkload(t *testing.T) {
	r := newLoneRig(t)
	daemonSet, node := r.workload("DaemonSet"), fromYAML("{apiVersion: v1, kind: Node, metadata: {name: %s}}", r.name)
	await := func(severity Severity, parts ...string) {
		t.Helper()
		eventually(t, func() error {
			got := r.converge(r.set(daemonSet)).Shortfall
			for _, part := range parts {
				if !strings.Contains(got.Message, part) {
					return differs(part, got.Message)
				}
			}
			return differs(severity, got.Severity)
		})
	}
	report := func(object Object, status string) {
		t.Helper()
		succeed(t, admin.Status().Patch(t.Context(), object.DeepCopy(), merge(`{"status": `+status+`}`)))
	}
	await(Starting, "DaemonSet default/"+r.name+" does not run: its controller has not taken up its spec")
	report(daemonSet, `{"observedGeneration": 1}`)
	await(Unscheduled, "it has no pods")

	r.create(node)
	t.Cleanup(func() { succeed(t, admin.Delete(context.Background(), node.DeepCopy())) })
	report(daemonSet, `{"desiredNumberScheduled": 1}`)
	await(Starting, "0 of 1 pods are available")
	r.create(fromYAML(`{apiVersion: v1, kind: Event, metadata: {namespace: default, name: %s}, involvedObject: {namespace: default, uid: %s},
		reason: FailedCreate, message: violates PodSecurity, lastTimestamp: "2030-01-01T00:00:00Z"}`, r.name, r.live(daemonSet).GetUID()))
	await(Refused, "a pod cannot be created: violates PodSecurity")

	pod := fromYAML(`{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: %s, labels: {app: %[1]s}},
		spec: {nodeName: %[1]s, containers: [{name: a, image: a}]}}`, r.name)
	r.create(pod)
	report(daemonSet, `{"currentNumberScheduled": 1, "updatedNumberScheduled": 1}`)
	await(Starting)
	report(pod, `{"containerStatuses": [{"name": "a", "image": "a", "state": {"waiting": {"reason": "ErrImagePull", "message": "no such tag"}}}]}`)
	await(Failing, "DaemonSet default/"+r.name, "cannot pull image a", "no such tag")

	report(daemonSet, `{"numberAvailable": 1, "numberReady": 1}`)
	await(Running)
	settled := r.settle()
	sleep(t.Context(), 2*firstLook)
	expect(t, len(settled), len(r.asked()))
}

func TestAPIObjectOnItsWayOutIsNotApplied(t *testing.T) {
	r := newRig(t)
	set := r.set(r.claim())
	r.converge(set)
	// Admission has given the claim a finalizer.
	succeed(t, admin.Delete(t.Context(), r.claim().DeepCopy()))
	eventually(t, func() error {
		return differs(Outcome{Refused: true, Failure: r.claim().String() + " " + errTerminating.Error()}, firstOutcome(t, r.sessions, set))
	})
	r.edit(r.claim(), `{"metadata": {"finalizers": null}}`)
	r.converge(set)
	expect(t, []bool{true}, r.exist(r.claim()))
}

func TestAPIDefinitionWhoseNamesAreTakenIsNotApplied(t *testing.T) {
	r := newRig(t)
	r.create(r.widgetDefinition(), r.widget())
	rival := r.widgetDefinition()
	rival.SetName("gadgets." + r.name + ".example.com")
	rival.Object["spec"].(map[string]any)["names"] = map[string]any{"kind": "Widget", "plural": "gadgets"}
	eventually(t, func() error {
		return differs(rival.String()+" "+errNamesTaken.Error(), firstOutcome(t, r.sessions, r.set(rival)).Failure)
	})
}

func TestAPIKubeSystemAdmitsAddonsUnlessItsLevelWasChosen(t *testing.T) {
	r := newLoneRig(t)
	system, set := systemNamespace.object(), Set{Name: r.name, Builtin: true, Privileged: true}
	level := func() string { return r.live(system).GetLabels()[enforceLabel] }
	r.converge(set)
	expect(t, "privileged", level())

	r.edit(system, `{"metadata": {"labels": {"`+enforceLabel+`": "baseline"}}}`)
	r.restart()
	r.converge(set)
	expect(t, "baseline", level())

	r.edit(system, `{"metadata": {"labels": {"`+enforceLabel+`": null}}}`)
	r.sessions.session(blue).stored("namespaces/kube-system")
	eventually(t, func() error { return differs("privileged", level()) })
}
