// Package prelude holds the TypeScript that runs before each JavaScript plugin.
// It gives the script its globals and its host, and serves its calls.
package prelude

import "embed"

// Files is the source, which starts at main.ts.
//
//go:embed *.ts
var Files embed.FS
