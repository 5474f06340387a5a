package workshoptest

import (
	"github.com/airlock/airlock/host/internal/source"
)

const (
	head = `export default ({ text }: { text: string }) => {
  const name: Record<string, string> = {};
  let words = text.split(" ");
`
	titles   = "  if (words[0] === \"Dr.\") name.title = words.shift()!;\n"
	commas   = "  if (words[0].endsWith(\",\")) words = [words[1], words[0].slice(0, -1)];\n"
	suffixes = "  if (words.at(-1) === \"Jr.\") name.suffix = words.pop()!;\n"
	waste    = "  for (let i = 0; i < 300; i++) words = words.slice();\n"
	tail     = `  [name.first, name.last] = words;
  return name;
};
`
)

// The tool's sources. With 80 cases or more, the step from each of the first four to
// the next passes the gate.
const (
	Weak   = head + waste + tail                              // 0.25; the first version
	Good   = head + titles + waste + tail                     // 0.5
	Better = head + titles + commas + waste + tail            // 0.75
	Best   = head + titles + commas + suffixes + waste + tail // 1

	// Other scores 0.5, as Good does, but on other cases.
	Other = head + commas + waste + tail
	// Fast gives Weak's outputs for much less fuel.
	Fast = head + tail
	// Bad gets every case wrong.
	Bad = head + "  words.reverse();\n" + tail
	// Lopsided has a higher mean than Weak, and loses all the plain cases.
	Lopsided = head + titles + commas + suffixes + "  if (!/[.,]/.test(text)) words.reverse();\n" + tail
	// Broken does not build: line 4 has a syntax error.
	Broken = head + "  const = 1;\n" + tail
	// Sloppy builds, and does not pass the lint on line 4.
	Sloppy = head + "  if (typeof text === \"strnig\") return {};\n" + tail
)

// Files returns the source whose one file has this text.
func Files(text string) source.Files { return source.Files{File: []byte(text)} }
