//go:build e2e

package selfservice_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestTemplateRollout(t *testing.T) {
	namespace := e2e.Namespace(t, "standard")
	flag := func(name string) string {
		return "controlPlane: {apiServer: {extraArgs: [{name: " + name + ", value: 2h}]}}"
	}
	applyTemplate(t, "standard", "")
	tenants, pods := map[string]*e2e.Tenant{}, map[string]types.UID{}
	for name, ring := range map[string]string{"c": "canary", "a": "late", "b": "late"} {
		tenants[name] = e2e.Follow(t, namespace, name)
		e2e.Berth(t, "create", name, "-n", namespace, "--template", "standard", "--labels", "ring="+ring)
		tenants[name].AwaitSettled(t)
		pods[name] = tenants[name].Pods(t)[0].UID
	}
	keep := func(names ...string) {
		t.Helper()
		for _, name := range names {
			now := tenants[name].Pods(t)
			e2e.Must(t, errors.Join(e2e.Same([]any{1, pods[name]}, []any{len(now), now[0].UID}), canList(t, e2e.Client(t, tenants[name].Config(t)))))
		}
	}
	template, rollout := &v1alpha1.TenantTemplate{ObjectMeta: e2e.Named("", "standard")}, &v1alpha1.FleetRollout{ObjectMeta: e2e.Named("", "edit")}

	t.Log("an edit changes no tenant by itself")
	applyTemplate(t, "standard", flag("no-such-flag"))
	await(t, template, "Ready=True/Available", "3 of its tenants have another revision")
	tenants["a"].Reconcile(t, 1)
	keep("a", "b", "c")

	t.Log("its rollout halts at the canary, which goes back; the others keep their pods")
	_, err := e2e.Run(t, "berth", "rollout", "start", "edit", "--template", "standard", "--wave", "canary:ring=canary:5s", "--progress-deadline", "30s")
	e2e.Must(t, e2e.Refused(err, namespace+"/c"))
	await(t, rollout, "Stalled=True/RolloutHalted", namespace+"/c", "canary")
	e2e.Eventually(t, "the canary to be let go", func() error {
		return errors.Join(e2e.Same("", e2e.Get(t, tenants["c"].DeepCopy()).Annotations[v1alpha1.RolloutAnnotation]), e2e.Same(1, len(tenants["c"].Pods(t))))
	})
	keep("a", "b", "c")

	t.Log("the next edit waits for the word, and then reaches all")
	applyTemplate(t, "standard", flag("event-ttl"))
	await(t, template, "Ready=True/Available")
	keep("a", "b", "c")
	e2e.Berth(t, "rollout", "resume", "edit")
	e2e.Eventually(t, "the rollout", func() error {
		return e2e.HasCondition(e2e.Get(t, rollout).Status.Conditions, "Ready=True/Complete", "3 of 3")
	})
	hasFlag := func(name string) {
		t.Helper()
		pod := tenants[name].Pods(t)[0]
		pods[name] = pod.UID
		e2e.Must(t, e2e.Mentions(strings.Join(pod.Spec.Containers[0].Command, " "), "--event-ttl=2h"))
	}
	for name := range tenants {
		hasFlag(name)
	}

	t.Log("without the template a tenant runs on, expires, and comes back as it was")
	e2e.Kubectl(t, "delete", "tenanttemplate", "standard")
	tenants["a"].Reconcile(t, 1)
	keep("a", "b", "c")
	e2e.Must(t, e2e.Write(t, tenants["b"].Config(t), "proof", "kept"))
	tenants["b"].Edit(t, `{"ttl": "%ds", "hibernated": false}`, int(time.Since(tenants["b"].CreationTimestamp.Time).Seconds())+4)
	e2e.AwaitGone(t, tenants["b"].DeepCopy())
	e2e.Must(t, e2e.Mentions(strings.Join(tenants["b"].Events(t), ", "), "Warning ExpiresSoon", "Normal Expired"))
	e2e.Berth(t, "undelete", "b", "-n", namespace)
	tenants["b"] = e2e.Follow(t, namespace, "b").AwaitReady(t)
	hasFlag("b")
	e2e.Must(t, e2e.Same("false", e2e.Kubectl(t, "get", "tc", "b", "-n", namespace, "-o", "jsonpath={.spec.hibernated}")))
	e2e.Must(t, e2e.Holds(t, tenants["b"].Config(t), "proof", "kept"))
	e2e.Berth(t, "delete", "-l", "ring", "-n", namespace, "--purge", "--yes")
	e2e.Must(t, e2e.Same("", e2e.Kubectl(t, "get", "tc", "-n", namespace, "-o", "name")))
}
