package pages

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/report/chart"
	"github.com/airlock/airlock/host/internal/report/diff"
)

//go:embed assets
var assetFiles embed.FS

type asset struct{ kind, text string }

var assets = sync.OnceValue(func() map[string]asset {
	return map[string]asset{
		"console.css": {"text/css; charset=utf-8", chart.CSS + diff.CSS + joined("assets/*.css")},
		"keys.js":     {"text/javascript; charset=utf-8", joined("assets/keys.js")},
		"icon.svg":    {"image/svg+xml", joined("assets/icon.svg")},
	}
})

func joined(pattern string) (text string) {
	names, _ := fs.Glob(assetFiles, pattern) // they are embedded
	for _, name := range names {
		data, _ := assetFiles.ReadFile(name)
		text += string(data)
	}
	return text
}

// Assets serves /ui/assets/, which says nothing of the project and so needs no login.
func Assets() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a, ok := assets()[path.Base(r.URL.Path)]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", a.kind)
		w.Header().Set("Cache-Control", "no-cache") // so that an upgrade shows at once
		w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256([]byte(a.text))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(a.text))
	})
}
