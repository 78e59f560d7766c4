//go:build e2e

package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
)

// pageTimeout is shorter than a wait for the operator, as the page only has to draw what is already so.
const pageTimeout = 30 * time.Second

// browserTab is a page in headless Chromium.
type browserTab struct {
	t   testing.TB
	ctx context.Context
}

// openTab fails the test if a script throws, or the page tries what its policy forbids.
func openTab(t testing.TB, url string) *browserTab {
	t.Helper()
	chromium, err := sandbox.Packaged(t.Context(), "chromium", "chromium")
	e2e.Must(t, err)
	ctx, giveUp := context.WithTimeout(context.Background(), 10*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		// The shared page makes its own certificate.
		chromedp.IgnoreCertErrors,
	})...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err != nil {
				return
			}
			// Tests end the command on purpose.
			if message.Source != "network" {
				t.Errorf("the page's console has: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		quit()
		giveUp()
		<-read
	})
	tab := &browserTab{t, ctx}
	tab.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(url))
	return tab
}

func (b *browserTab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	e2e.Must(b.t, chromedp.Do(b.ctx, steps...))
}

// choose clicks the button that makes a choice, within a part of the page.
func (b *browserTab) choose(within, choice string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf("%s [data-choice=%q]", within, choice))))
}

func (b *browserTab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// toFilter presses the filter's key. KeyEvent would type it too, even if the page prevents that.
func (b *browserTab) toFilter() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	e2e.Must(b.t, err)
	b.await("#filter:focus:placeholder-shown", "")
}

// texts returns what each visible element that a selector finds says, with its white space folded.
func (b *browserTab) texts(selector string) []string {
	b.t.Helper()
	return evaluateIn[[]string](b,
		`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim())`, selector)
}

// await waits until the visible elements that a selector finds say exactly this.
func (b *browserTab) await(selector string, want ...string) {
	b.t.Helper()
	e2e.EventuallyWithin(b.t, pageTimeout, selector, func() error { return e2e.Same(append([]string{}, want...), b.texts(selector)) })
}

func (b *browserTab) awaitMention(selector string, parts ...string) {
	b.t.Helper()
	e2e.EventuallyWithin(b.t, pageTimeout, selector, func() error { return e2e.Mentions(fmt.Sprint(b.texts(selector)), parts...) })
}

// awaitFocus waits until the focus is on the button that makes a choice, within a part of the page.
func (b *browserTab) awaitFocus(within, choice string) {
	b.t.Helper()
	e2e.EventuallyWithin(b.t, pageTimeout, "the focus", func() error {
		return e2e.Same(within+" "+choice, evaluateIn[string](b, "`#${document.activeElement.closest('[id]')?.id} ${document.activeElement.dataset.choice}`"))
	})
}

// focus stands for the presses of Tab that reach a control.
func (b *browserTab) focus(selector string) {
	b.t.Helper()
	evaluateIn[bool](b, `document.querySelector(%q).focus(), true`, selector)
}

// thenLoads takes a step after which the page loads anew, and waits for that.
func (b *browserTab) thenLoads(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	evaluateIn[bool](b, `window.old = true`)
	b.do(step)
	e2e.EventuallyWithin(b.t, pageTimeout, "the page to load anew", func() error {
		loaded, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.old && document.readyState === "complete"`))
		return errors.Join(err, e2e.Same(true, loaded))
	})
}

// travel goes back or forward in the tab's history.
func (b *browserTab) travel(steps int) {
	b.t.Helper()
	evaluateIn[bool](b, `new Promise((done) => { addEventListener("popstate", () => done(true), {once: true}); history.go(%d); })`, steps)
}

// expectNothingCutOff looks for an element that is wider than its box or the window, or hides some of its lines.
func (b *browserTab) expectNothingCutOff() {
	b.t.Helper()
	e2e.Must(b.t, e2e.Same([]string{}, evaluateIn[[]string](b, `[...document.querySelectorAll("body :not(input, select, option, .bar, .bar *)")].filter((e) => {
		const { overflowX, overflowY } = getComputedStyle(e);
		return e.checkVisibility() && (e.getBoundingClientRect().right > document.documentElement.clientWidth + 1 ||
			overflowX !== "visible" && e.scrollWidth > e.clientWidth + 1 || overflowY === "hidden" && e.scrollHeight > e.clientHeight + 1);
	}).map((e) => e.outerHTML.slice(0, 100)).slice(0, 5)`)))
}

func (b *browserTab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	e2e.Must(b.t, err)
}

// screenshot leaves a picture that go test keeps with -artifacts.
func (b *browserTab) screenshot(name string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	e2e.Must(b.t, err)
	e2e.Must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o644))
}

func evaluateIn[T any](b *browserTab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	e2e.Must(b.t, err)
	return value
}
