//go:build e2e

package fleet_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestDashboardOfAStuckRollout simulates nothing: the operator writes each status that the page shows.
func TestDashboardOfAStuckRollout(t *testing.T) {
	namespace := e2e.Namespace(t, "stuck")
	canary := e2e.Create(t, namespace, "canary")
	e2e.Patch(t, canary.DeepCopy(), `{"metadata": {"labels": {"tier": "stuck"}}}`)
	canary.Edit(t, `{"maintenanceWindow": {"schedule": "0 %d * * *", "duration": "1h"}}`, (time.Now().UTC().Hour()+12)%24)
	canary.AwaitSettled(t)
	tab := openTab(t, runDashboard(t, buildBerth(t), "-n", namespace, "--kubeconfig", e2e.Sandbox.Kubeconfig()).url)
	tab.await(tenantCells, "stuck/canary")
	tab.await("#attention", "Nothing needs attention.")

	t.Log("A maintenance window holds the rollout.")
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: FleetRollout, metadata: {name: stuck},
  spec: {version: %s, selector: {matchLabels: {tier: stuck}}, progressDeadline: 30s}}`, broken)
	defer e2e.Kubectl(t, "delete", "fleetrollout", "stuck")
	tab.awaitMention("#rollouts", "Waits for stuck/canary: Its maintenance window opens at")
	tab.choose("#rollouts", "rollout=stuck")
	tab.awaitMention(".holder", "stuck/canary OutsideWindow Its maintenance window opens at", "kubectl edit tenantcluster canary -n stuck")
	tab.screenshot("window")

	t.Log("Without the window it starts, and halts at a version that has no image.")
	canary.Edit(t, `{"maintenanceWindow": null}`)
	halted := awaitRollout(t, "stuck", v1alpha1.RolloutHalted, "Stalled=True/RolloutHalted", "cannot pull image")
	tab.await("#detail-title", "FleetRollout stuck Halted")
	tab.awaitMention(".holder", "stuck/canary", "cannot pull image", broken, "berth describe canary -n stuck")
	tab.awaitMention("#detail", "RolloutHalted", halted.Status.Tenants[0].Message, "berth rollout resume stuck")
	tab.expectNothingCutOff()
	tab.screenshot("halted")
	tab.choose(".holder", "tenant=stuck/canary")
	tab.awaitMention(".timeline", "Started by rollout stuck", "now Failed")
	tab.screenshot("canary")

	t.Log("A pool says why it is short.")
	tab.press(kb.Escape)
	e2e.Apply(t, "{apiVersion: berth.dev/v1alpha1, kind: TenantPool, metadata: {namespace: %s, name: ci}, spec: {templateName: absent}}", namespace)
	tab.awaitMention("#pools", "stuck/ci 0 of 1 ready", "TenantTemplate", "absent")
	tab.awaitMention("#attention", "TenantPool stuck/ci TemplateNotFound")
	tab.screenshot("pool")
}
