package report

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/airlock/airlock/host/internal/eval"
)

// skeleton lists a page's elements and the names of their attributes.
func skeleton(t *testing.T, v View) (names []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(written(t, v.HTML)))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data != "mark" { // a diff marks as many words as differ
			names = append(names, node.Data)
		}
		for _, a := range node.Attr {
			names = append(names, node.Data+" "+a.Key)
		}
	}
	return names
}

func TestTextAddsNoMarkup(t *testing.T) {
	if got, want := skeleton(t, filledWith(hostile)), skeleton(t, filledWith("two\nlines")); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestPageSaysWhatItLeavesOut(t *testing.T) {
	v := viewOf(slices.Repeat(sample().Results, 50_000)...)
	v.Tags = map[string]eval.Tag{}
	for i := range 1000 {
		v.Tags[fmt.Sprint(i)] = eval.Tag{}
	}
	got := written(t, v.HTML)
	wantIn(t, got, "lists 500 of 200,000 cases", "the 50,000 hidden", "leaves out 149,500", "Left out: 960 higher tags")
	if len(got) > 1<<20 {
		t.Errorf("the page has %d bytes", len(got))
	}
}

func TestLongTextsLeaveThePageBounded(t *testing.T) {
	v := filledWith(strings.Repeat("<", 3000) + strings.Repeat("\u0301", 3000))
	v.Results = slices.Repeat(v.Results[:1], maxListed)
	if got := written(t, v.HTML); len(got) > 2*maxListedBytes || !strings.Contains(got, "It leaves out") {
		t.Errorf("the page has %d bytes", len(got))
	}
}

// driver uses the page from a frame, and writes down what it sees.
const driver = `<iframe src="report.html" width="360"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const set = (id, value) => {
    const control = page.getElementById(id);
    control.value = value;
    control.dispatchEvent(new Event("input", {bubbles: true}));
    const shown = [...page.querySelectorAll("#cases > .case")].filter((c) => c.checkVisibility());
    return shown.map((c) => c.querySelector(".title b").textContent).join("+");
  };
  const seen = [set("words", ""), set("words", "NIGHT zoë"), set("words", ""), set("tag", "easy"), set("kind", "won")];
  const intruder = page.createElement("script");
  intruder.textContent = "document.title = 'ran'";
  page.body.append(intruder);
  const {scrollWidth, clientWidth} = page.documentElement;
  document.body.textContent = [...seen, "intruded:" + (page.title == "ran"), "fits:" + (scrollWidth <= clientWidth)].join(" ");
};
</script>`

func TestPageInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"report.html": written(t, sample().HTML), "driver.html": `<meta charset="utf-8">` + driver} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	args = append(args, "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+filepath.ToSlash(filepath.Join(dir, "driver.html")))
	out, err := exec.CommandContext(t.Context(), browser, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, string(out), "<body>crash+wrong+right wrong crash+wrong+right wrong+right right intruded:false fits:true</body>")
}
