//go:build e2e

package fleet_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestDashboardOfSixty uses the page as a person would who looks after a fleet. The statuses are simulated.
func TestDashboardOfSixty(t *testing.T) {
	server := startBareServer(t)
	server.store(t, simulatedSixty()...)
	address := server.dashboard(t, "-A").url
	open := func(t *testing.T) *browserTab {
		tab := openTab(t, address)
		tab.await("#count", "60")
		return tab
	}

	t.Run("a halted rollout", func(t *testing.T) {
		tab := open(t)
		tab.awaitMention("#attention", simulatedHalt)
		tab.awaitMention("#rollouts", "Halted by shop/checkout: Overdue")
		tab.expectNothingCutOff()
		tab.do(chromedp.EmulateViewport(1280, 1900))
		tab.screenshot("sixty")
		tab.do(chromedp.EmulateViewport(1280, 860))
		tab.choose("#attention", "rollout=winter")
		tab.awaitMention("#detail", simulatedHalt, "berth rollout resume winter --kubeconfig")
		tab.await(".holder > :first-child", "shop/checkout Overdue It cannot pull its image.")
		tab.screenshot("rollout")
		tab.choose(".holder", "tenant=shop/checkout")
		tab.await("#detail-title", "shop/checkout Degraded, down")
	})

	t.Run("a tenant in trouble", func(t *testing.T) {
		tab := open(t)
		tab.await("#rows .pill.critical", "Degraded, down")
		tab.await("#rows .pill.warning", "Degraded, serving")
		tab.awaitMention("#attention", "shop/search serving ManifestFailed also NodesNotReady "+simulatedManifest+" Next: Correct the manifest")
		tab.choose("#rows", "tenant=shop/search")
		tab.await("#detail .note .reason", "ManifestFailed", "NodesNotReady")
		tab.awaitMention("#detail .next", "berth describe search -n shop")
		e2e.Must(t, e2e.Same(false, evaluateIn[bool](tab, `document.getElementById("detail").innerText.includes("NotStalled")`)))
		tab.screenshot("trouble")
	})

	t.Run("sleep, pools, expiry, deleted tenants and stores", func(t *testing.T) {
		tab := open(t)
		tab.await("#pools li", "ci/runners 0 of 2 ready 1 claimed · 3 waiting · template small The pool has its maxSize of 2 tenants.")
		tab.await("#deleted li", "shop/old erased in 6d Deleted 20h ago · 12 MiB", "ci/archive kept with no end date Retained 20h ago · 12 MiB")
		tab.await("#stores li", "default 60 tenants 2.2 GiB of 4 GiB 1.9 GiB in use · 24 MiB kept for deleted tenants")
		tab.choose("#pools", "pool=ci/runners")
		tab.await(`td[data-title="Pool"]`, "runners claimed", "runners unclaimed")
		tab.await(`td[data-title="Quota"]`, "5 MiB of 512 MiB", "5 MiB of 512 MiB")
		tab.choose("#facets", "clear=")
		tab.press("ci/")
		tab.await(`td[data-title="Expires"]`, "in 2h", "in 4d", "–")
		tab.await(`td[data-title="Attention"]`, "ExpiresSoon", "–", "–")
		tab.choose("#facets", "clear=")
		tab.choose("#facets", "phase=Sleeping")
		tab.await(`td[data-title="Attention"]`, "–")
		tab.choose("#rows", "tenant=shop/preview")
		tab.await("#detail .note", "The tenant sleeps, and wakes at the next request.")
	})

	t.Run("counts, namespaces and Back", func(t *testing.T) {
		tab := open(t)
		tab.focus("#namespace")
		tab.press("s")
		tab.await(tenantCells, "shop/checkout", "shop/search", "shop/preview")
		tab.await("#facets .chip", "Needs attention 2", "Degraded, down 1", "Degraded, serving 1", "Updating 0", "Ready 0", "Sleeping 1")
		tab.await("#reasons .chip", "UnavailablePods 1", "ExpiresSoon 0", "ManifestFailed 1", "NodesNotReady 1", "QuotaNearlyUsed 0")
		tab.await("#versions li", "v1.34.3 1 of 57 tenants", "v1.33.4 2 of 3 tenants, 1 to move")
		tab.toFilter()
		tab.press("check")
		tab.await("#facets .chip", "Needs attention 1", "Degraded, down 1", "Degraded, serving 0", "Updating 0", "Ready 0", "Sleeping 0")
		tab.choose("#rows", "tenant=shop/checkout")
		tab.await("#detail-title", "shop/checkout Degraded, down")

		tab.travel(-1)
		tab.await("#detail-title")
		tab.await("#count", "1 of 60")
		tab.travel(-1)
		tab.await("#count", "3 of 60")
		tab.await("#filter:placeholder-shown", "")
		tab.travel(-1)
		tab.await("#count", "60")
		tab.travel(3)
		tab.await("#detail-title", "shop/checkout Degraded, down")
	})

	t.Run("a narrow window", func(t *testing.T) {
		tab := open(t)
		tab.do(chromedp.EmulateViewport(390, 4200))
		tab.awaitMention(tenantCells, longNamespace+"/"+longName)
		tab.screenshot("narrow")
		tab.expectNothingCutOff()
		tab.do(chromedp.EmulateViewport(390, 844))
		tab.choose("#rollouts", "rollout=winter")
		tab.awaitMention(".members", longName)
		tab.screenshot("narrow-rollout")
		tab.expectNothingCutOff()
		tab.choose(".members", "tenant="+longNamespace+"/"+longName)
		tab.awaitMention("#detail-title", longName)
		tab.screenshot("narrow-tenant")
		tab.expectNothingCutOff()
	})

	t.Run("the focus", func(t *testing.T) {
		tab := open(t)
		tab.do(chromedp.EmulateViewport(390, 844))

		t.Log("It returns to the list from which the details were opened, though that was drawn anew meanwhile.")
		tab.focus(`#attention [data-choice="tenant=shop/checkout"]`)
		tab.press(kb.Enter)
		tab.await(":focus", "Close")
		server.simulate(t, "shop", "checkout", simulateOutage("Another cause."))
		tab.awaitMention("#detail", "Another cause.")
		tab.press(kb.Escape)
		tab.awaitFocus("#attention", "tenant=shop/checkout")

		t.Log("It stays in the panel on the way from a rollout to a tenant, and returns to the rollout.")
		tab.focus("#rollouts button")
		tab.press(kb.Enter)
		tab.focus(".holder button")
		tab.press(kb.Enter)
		tab.awaitMention("#detail-title", "shop/checkout")
		tab.await(":focus", "Close")
		tab.press(kb.Enter)
		tab.awaitFocus("#rollouts", "rollout=winter")

		t.Log("It goes on to the first new row, and to the next one when its row leaves.")
		tab.focus("#more button")
		tab.press(kb.Enter)
		tab.await("#rows tr:nth-child(51) :focus", tab.texts(tenantCells)[50])
		tab.choose("#reasons", "reason=NodesNotReady")
		tab.focus(`#rows [data-choice="tenant=team-0/cluster-0"]`)
		server.simulate(t, "team-0", "cluster-0", func(t *v1alpha1.TenantCluster) { simulateCondition(t, "NodesReady=True/Available", "Simulated.", 0) })
		tab.awaitFocus("#rows", "tenant=team-1/cluster-1")
	})
}
