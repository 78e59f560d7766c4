//go:build e2e

package fleet_test

import (
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	rbacv1 "k8s.io/api/rbac/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	tenantCells    = "#rows td:first-child"
	attentionNames = "#attention .name"
)

// TestDashboard drives the real command against a real API server, whose statuses are simulated.
func TestDashboard(t *testing.T) {
	server := startBareServer(t)
	server.store(t, simulatedFive()...)
	five := []string{"shop/checkout", "data/analytics", "data/sandbox", "shop/search", "shop/staging"}

	t.Run("overview", func(t *testing.T) {
		run := server.dashboard(t, "-A")
		tab := openTab(t, run.url)
		tab.await(tenantCells, five...)
		tab.await("h2", "Needs attention", "Versions", "Stores", "Rollouts", "Tenants")
		tab.await(attentionNames, "shop/checkout", "data/analytics")
		tab.await("#attention .reason", "UnavailablePods", "NodesNotReady also QuotaNearlyUsed")
		tab.await("#versions li", "v1.34.3 2 tenants", "v1.33.4 2 tenants, 1 to move", "v1.32.3 1 tenant")
		tab.await("#stores li", "default 3 tenants 1.2 GiB of 4 GiB", "fast 2 tenants 640 MiB of 4 GiB")
		tab.await("#rollouts li", "autumn to v1.34.3 Progressing 2 of 5 done · 1 updating · wave main Waits for shop/search: It is updating.")
		tab.await("#rows td:nth-child(5)", "unknown", "23/24", "2/2", "9/9", "3/3")
		e2e.Must(t, e2e.Same([]string{},
			evaluateIn[[]string](tab, `performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(%q))`, run.url)))
		tab.do(chromedp.EmulateViewport(1280, 840))
		tab.screenshot("five")

		const background = `getComputedStyle(document.body).backgroundColor`
		light := evaluateIn[string](tab, background)
		tab.prefer("dark")
		e2e.Must(t, e2e.Same(false, light == evaluateIn[string](tab, background)))

		tab.choose("#rows", "tenant=shop/search")
		tab.await(".timeline li > :nth-child(2)", "Updating v1.34.3", "Started by rollout autumn in wave main, now Updating", "Backed up",
			"Created v1.33.4 after 7s", "Creating v1.33.4")
		tab.awaitMention("#detail", "9 of 9 Ready", "204 MiB of 512 MiB", "KubeconfigReady True Available", "tier=production")
		tab.screenshot("detail")
	})

	t.Run("filter and sort", func(t *testing.T) {
		tab := openTab(t, server.dashboard(t, "-A").url)
		tab.await(tenantCells, five...)
		for _, c := range []struct {
			within, choice string
			want           []string
		}{
			{"#columns", "sort=Nodes", []string{"data/analytics", "shop/search", "shop/staging", "data/sandbox", "shop/checkout"}},
			{"#columns", "sort=Nodes", []string{"data/sandbox", "shop/staging", "shop/search", "data/analytics", "shop/checkout"}},
			{"#columns", "sort=Version", []string{"shop/checkout", "data/analytics", "shop/search", "data/sandbox", "shop/staging"}},
			{"#facets", "phase=Ready", []string{"data/analytics", "data/sandbox", "shop/staging"}},
			{"#versions", "version=v1.34.3", []string{"data/sandbox", "shop/staging"}},
			{"#stores", "store=fast", nil},
			{"#facets", "clear=", []string{"shop/checkout", "data/analytics", "shop/search", "data/sandbox", "shop/staging"}},
			{"#facets", "attention=yes", []string{"shop/checkout", "data/analytics"}},
		} {
			tab.choose(c.within, c.choice)
			tab.await(tenantCells, c.want...)
		}
		tab.toFilter()
		tab.press("SHOP tier=prod")
		tab.await("#count", "1 of 5")
		tab.do(chromedp.Reload())
		tab.await(tenantCells, "shop/checkout")
		tab.await(`th[aria-sort="ascending"]`, "Version")
	})

	t.Run("keyboard and live changes", func(t *testing.T) {
		tab := openTab(t, server.dashboard(t, "-A").url)
		tab.await(tenantCells, five...)
		extra := simulatedTenant("shop/extra", "v1.34.3", 1, 1)
		server.store(t, extra)
		tab.await("#count", "6")
		tab.toFilter()
		tab.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
		tab.await(":focus", "shop/extra")

		t.Log("The focus follows a row that moves, and markup in a message stays text.")
		const markup = `<img src="x" onerror="document.title='ran'"><b id="made">bold</b> &amp; </script>`
		server.simulate(t, "shop", "extra", simulateOutage(markup))
		tab.await(tenantCells, "shop/checkout", "shop/extra", "data/analytics", "data/sandbox", "shop/search", "shop/staging")
		tab.await(":focus", "shop/extra")
		tab.awaitMention("#attention", markup)
		tab.press(kb.Enter)
		tab.await("#detail-title", "shop/extra Degraded, down")
		tab.awaitMention(".conditions", markup)
		e2e.Must(t, e2e.Same(0, evaluateIn[int](tab, `document.querySelectorAll("#made, [onerror]").length`)))
		e2e.Must(t, e2e.Same("(3) Berth fleet", evaluateIn[string](tab, `document.title`)))

		server.simulate(t, "shop", "extra", func(t *v1alpha1.TenantCluster) { t.Status.Phase = v1alpha1.TenantTerminating })
		tab.await("#detail-title", "shop/extra Terminating")
		tab.press(kb.Escape)
		tab.await(":focus", "shop/extra")
		tab.press(kb.Enter)
		e2e.Must(t, server.Delete(t.Context(), extra))
		tab.awaitMention("#detail", "has been deleted")
		tab.await(tenantCells, five...)
	})

	t.Run("lost contact", func(t *testing.T) {
		cable := server.cable(t)
		run := server.dashboard(t, "-A", "--server", cable.url)
		tab := openTab(t, run.url)
		tab.await("#contact", "Live")

		cable.pull()
		tab.await("#contact", "Out of date")
		tab.awaitMention("#lost", "Lost contact", "Cannot follow")
		tab.screenshot("lost")
		meanwhile := simulatedTenant("shop/zebra", "v1.34.3", 1, 1)
		server.store(t, meanwhile)
		tab.await(tenantCells, five...)
		cable.plug(t)
		tab.await("#lost")
		tab.await(tenantCells, append(five, "shop/zebra")...)
		e2e.Must(t, server.Delete(t.Context(), meanwhile))

		run.stop()
		tab.await("#contact", "Out of date")
		tab.awaitMention("#lost", "berth dashboard does not answer")
	})

	t.Run("an API server that hangs", func(t *testing.T) {
		cable := server.cable(t)
		tab := openTab(t, server.dashboard(t, "-A", "--server", cable.url).url)
		tab.await("#contact", "Live")
		cable.frozen.Lock()
		thaw := sync.OnceFunc(cable.frozen.Unlock)
		defer thaw()
		expectOutOfDateSoon(tab)
		tab.awaitMention("#lost", "Lost contact at", "has not answered")

		banner := tab.texts("#lost")
		time.Sleep(1500 * time.Millisecond) // The banner gives seconds.
		tab.do(chromedp.Reload())
		tab.await("#lost", banner...)
		tab.await(tenantCells, five...)
		thaw()
		tab.await("#contact", "Live")
	})

	t.Run("a command that hangs", func(t *testing.T) {
		run := server.dashboard(t, "-A")
		tab := openTab(t, run.url)
		tab.await("#contact", "Live")
		e2e.Must(t, run.process.Signal(syscall.SIGSTOP))
		resume := sync.OnceFunc(func() { e2e.Must(t, run.process.Signal(syscall.SIGCONT)) })
		defer resume()
		expectOutOfDateSoon(tab)
		tab.awaitMention("#lost", "Lost contact at", "berth dashboard does not answer")
		resume()
		tab.await("#contact", "Live")
	})

	t.Run("a user of one namespace", func(t *testing.T) {
		e2e.Must(t, server.Create(t.Context(), &rbacv1.Role{ObjectMeta: e2e.Named("shop", "view"), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"berth.dev"}, Resources: []string{"tenantclusters"}, Verbs: []string{"list", "watch"}}}}))
		e2e.Must(t, server.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: e2e.Named("shop", "view"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "view"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "viewer"}}}))
		server.awaitRight(t, "viewer", "shop")

		run := server.dashboard(t, "--as", "viewer", "-n", "shop", "-l", "tier=production")
		tab := openTab(t, run.url)
		tab.await(tenantCells, "shop/checkout", "shop/search")
		tab.await("#contact", "Live")
		tab.awaitMention("#scope", "namespace shop", "tier=production")
		tab.await("#stores li", "You may not list and watch DataStores, so none is shown.")
		tab.await("#rollouts li", "You may not list and watch FleetRollouts, so none is shown.")
		tab.await("#pools li", "You may not list and watch TenantPools, so none is shown.")
		tab.await("#deleted li", "You may not list and watch DeletedTenants, so none is shown.")
		e2e.Must(t, e2e.Mentions(run.stop(), "Warning: You may not list and watch DataStores"))
	})
}

// expectOutOfDateSoon allows the page its 7 seconds, and a busy machine some more.
func expectOutOfDateSoon(tab *browserTab) {
	tab.t.Helper()
	e2e.EventuallyWithin(tab.t, 12*time.Second, "the page to notice", func() error { return e2e.Same([]string{"Out of date"}, tab.texts("#contact")) })
}

func TestDashboardOfAThousand(t *testing.T) {
	server := startBareServer(t)
	server.store(t, simulatedThousand()...)
	tab := openTab(t, server.dashboard(t, "-A").url)
	tab.await("#count", "1,000")
	tab.await("#attention-summary > *", "3 critical", "28 warnings", "List all 31 tenants")
	tab.await("#reasons button", "UnavailablePods 3", "NodesNotReady 17", "QuotaNearlyUsed 11")
	e2e.Must(t, e2e.Same(50, len(tab.texts(tenantCells))))
	tab.do(chromedp.EmulateViewport(1280, 1200))
	tab.screenshot("thousand")

	tab.choose("#more", "more=")
	e2e.Must(t, e2e.Same(100, len(tab.texts(tenantCells))))
	tab.choose("#reasons", "reason=QuotaNearlyUsed")
	tab.await("#count", "11 of 1,000")
	tab.choose("#facets", "clear=")
	tab.press("cluster-999")
	tab.await(tenantCells, "team-24/cluster-999")
	server.simulate(t, "team-24", "cluster-999", simulateOutage(simulatedCrash))
	tab.await("#rows td:nth-child(2)", "Degraded, down")
}

// BenchmarkDashboard times the page with 1,000 simulated tenants, each time up to the frame that shows the result.
func BenchmarkDashboard(b *testing.B) {
	server := startBareServer(b)
	server.store(b, simulatedThousand()...)
	address := server.dashboard(b, "-A").url
	tab := openTab(b, address)
	painted := func(condition string) {
		evaluateIn[bool](tab, `(async () => {
			do await new Promise((next) => requestAnimationFrame(() => setTimeout(next))); while (!(%s));
			return true;
		})()`, condition)
	}
	for _, step := range []struct {
		name string
		run  func(i int)
	}{
		{"load", func(i int) {
			tab.do(chromedp.Navigate(fmt.Sprint(address, "?load=", i)))
			painted(`document.getElementById("count").textContent === "1,000"`)
		}},
		{"sort", func(int) {
			evaluateIn[bool](tab, `document.querySelector('[data-choice="sort=Tenant"]').click(), true`)
			painted("true")
		}},
		{"filter", func(i int) {
			evaluateIn[bool](tab, `Object.assign(document.getElementById("filter"), {value: "team-%d"}).dispatchEvent(new Event("input"))`, 1+i%2)
			painted("true")
		}},
		{"change", func(i int) {
			message := fmt.Sprintf("Change %d.", i)
			server.simulate(b, "team-0", "cluster-100", simulateOutage(message))
			painted(fmt.Sprintf(`document.getElementById("attention").textContent.includes(%q)`, message))
		}},
	} {
		b.Run(step.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				step.run(i)
			}
		})
	}
}
