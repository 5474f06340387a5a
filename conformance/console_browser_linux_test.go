package conformance

import (
	"context"
	"iter"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// browser is a tab of headless Chromium, the size of a phone's.
type browser struct {
	t        *testing.T
	ctx      context.Context
	origin   string
	messages iter.Seq2[chromedp.ConsoleMessage, error]
}

func startBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	opts := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path)}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		opts = append(opts, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		opts = append(opts, chromedp.NoSandbox) // it does not start as root otherwise
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute) // chromedp waits for ever for what is not there
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, opts...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := browser{t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(390, 800))
	b.messages = chromedp.Console(ctx)
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// follow takes a step that loads a page, and checks that page.
func (b browser) follow(step chromedp.Action[chromedp.Void], texts ...string) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
	if faults := evaluate[[]string](b, faultsOfThePage); len(faults) > 0 {
		b.t.Errorf("%s: %q", evaluate[string](b, "location.href"), faults)
	}
	got := evaluate[string](b, "document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Fatalf("the page lacks %q:\n%s", text, got)
		}
	}
}

// faultsOfThePage unfolds it, and lists what no page may have.
const faultsOfThePage = `{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const folded = all("details:not([open])");
  folded.forEach((each) => (each.open = true));
  const page = document.documentElement;
  [
    ...all(".intruder, [style], style, script:not([src])").map((each) => "it has " + each.outerHTML),
    ...all("input:not([type=hidden]), select, textarea").filter((each) => !each.labels.length).map((each) => each.name + " has no label"),
    /[\x1b\u202e]/.test(page.outerHTML) && "it has a control character",
    page.scrollWidth > page.clientWidth && "it scrolls sideways",
    all("h1").length != 1 && "it has not one title",
  ].filter(Boolean);
}`

func (b browser) open(path string, texts ...string) {
	b.t.Helper()
	b.follow(chromedp.Navigate(b.origin+path), texts...)
}

func (b browser) click(selector string, texts ...string) {
	b.t.Helper()
	b.follow(chromedp.Click(chromedp.CSS(selector)), texts...)
}

// key goes down as a real one does. chromedp.KeyEvent would type its letter even where the
// page has prevented that.
func key(letter string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: letter, Text: letter})
		return err
	})
}

func (b browser) press(letter string, texts ...string) {
	b.t.Helper()
	b.follow(key(letter), texts...)
}

func (b browser) comment(text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("[name=comment]"), text))
}

// wantNoViolation breaks the content policy once, and wants that to be the browser's first
// complaint but for the statuses of refused forms.
func (b browser) wantNoViolation() {
	b.t.Helper()
	evaluate[bool](b, `document.body.append(Object.assign(document.createElement("script"), {src: "data:,planted"})); true`)
	for m, err := range b.messages {
		switch {
		case err != nil:
			b.t.Fatal(err)
		case strings.Contains(m.Text, "Content Security Policy") && strings.Contains(m.Text, "planted"):
			return
		case m.Type == chromedp.ConsoleDebug, m.Source == "network" && !strings.Contains(m.URL, "/assets/"):
		default:
			b.t.Errorf("%s: %s", m.URL, m)
		}
	}
}
