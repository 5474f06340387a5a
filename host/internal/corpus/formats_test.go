package corpus

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/jsonx"
)

var orders = &Options{
	InputSchema: []byte(`{"type": "object", "required": ["text"], "$defs": {"place": {"properties": {"zip": {"type": "string"}}}},
		"properties": {"text": {"type": "string"}, "qty": {"type": "integer"}, "price": {"type": "number"}, "rush": {"type": "boolean"},
		"id": {"type": "string"}, "to": {"anyOf": [{"$ref": "#/$defs/place"}, {"type": "null"}]},
		"sizes": {"type": "array", "items": {"type": "integer"}}}}`),
	OutputSchema: []byte(`{"type": "object", "properties": {"city": {"type": "string"}, "total": {"type": "number"}}}`),
}

type object = map[string]any

var columns = strings.Fields("id text qty price rush input.id to.zip sizes expected.city group tags split recorded assert")

// order is a random case, as data and as the cells of a row.
func order(t *rapid.T, i int, decimalMark string) (object, []string) {
	awkward := rapid.SampledFrom(strings.Fields(`01234 no null 1e3 2025-01-31 true ~ - --- "q" {"a":1} [x 0x1F 1:30 #4 *a`))
	text := rapid.OneOf(awkward, rapid.StringMatching(`[aé"][a é😀,;\t\n"'|:#\\-]{0,12}`))
	input := object{"text": text.Draw(t, "text")}
	c, cells := object{"input": input}, map[string]string{"text": input["text"].(string)}
	maybe := func(column string, into object, key string, value any, cell string) {
		if rapid.Bool().Draw(t, column) {
			into[key], cells[column] = value, cell
		}
	}
	n, cents, word := rapid.Int64().Draw(t, "n"), rapid.IntRange(0, 99999).Draw(t, "cents"), text.Draw(t, "word")
	maybe("id", c, "id", fmt.Sprint("00", i), fmt.Sprint("00", i))
	maybe("qty", input, "qty", n, fmt.Sprint(n))
	maybe("price", input, "price", float64(cents)/100, fmt.Sprintf("%d%s%02d", cents/100, decimalMark, cents%100))
	maybe("rush", input, "rush", n%2 == 0, strings.ToUpper(fmt.Sprint(n%2 == 0)))
	maybe("to.zip", input, "to", object{"zip": word}, word)
	maybe("sizes", input, "sizes", []int{cents, 2}, fmt.Sprint(cents, ", 2"))
	maybe("expected.city", c, "expected", object{"city": word}, word)
	maybe("group", c, "group", fmt.Sprint("g", i), fmt.Sprint("g", i))
	maybe("tags", c, "tags", []string{"7", "b"}, "b; 7")
	maybe("split", c, "split", "hidden", "Hidden")
	maybe("recorded", c, "recorded", []object{{"tool": "geo", "result": 1}}, `[{"result": 1.0, "tool": "geo"}]`)
	maybe("assert", c, "assert", []object{{"use": "is_json"}}, `[{"use": "is_json"}]`)
	input["id"], cells["input.id"] = fmt.Sprint(i), fmt.Sprint(i) // so that no two are twins
	row := make([]string, len(columns))
	for i, column := range columns {
		row[i] = cells[column]
	}
	return c, row
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// asYAML writes in block style, with the library's own choice of quotes.
func asYAML(value any) string { return string(must(yaml.Marshal(value))) }

func asTable(t *rapid.T, rows [][]string, delimiter rune) string {
	var out strings.Builder
	out.WriteString(rapid.SampledFrom([]string{"", "", "Orders of March\n\n", "sep=" + string(delimiter) + "\n"}).Draw(t, "above"))
	w := csv.NewWriter(&out)
	w.Comma = delimiter
	extra := make([]string, rapid.IntRange(0, 2).Draw(t, "empty columns"))
	header := strings.Fields(rapid.SampledFrom([]func(string) string{strings.ToUpper, strings.ToLower}).Draw(t, "case")(strings.Join(columns, " ")))
	for _, row := range append([][]string{header}, rows...) {
		_ = w.Write(append(row, extra...))
		if rapid.Bool().Draw(t, "blank row") {
			_ = w.Write(make([]string, len(row)))
		}
	}
	w.Flush()
	return out.String()
}

func save(t *rapid.T, text string) string {
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending"))
	switch rapid.IntRange(0, 2).Draw(t, "encoding") {
	case 1:
		text = "\ufeff" + text
	case 2:
		text = must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	switch rapid.IntRange(0, 4).Draw(t, "compression") {
	case 3:
		return gzipped(text)
	case 4:
		return string(zstd.EncodeTo(nil, []byte(text)))
	}
	return text
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.StatelessCompression))
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func identities(c *Corpus) (all string) {
	for _, each := range c.Cases {
		all += fmt.Sprintln(each.ID, each.Group, each.Split, each.Tags, string(must(jsonx.Canonical(each.Input))))
	}
	return all + c.Hash
}

func TestEveryFormatGivesTheSameCases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "decimal mark")
		var cases []object
		var rows [][]string
		var jsonl, documents string
		for i := range rapid.IntRange(1, 4).Draw(t, "cases") {
			c, row := order(t, i, mark)
			cases, rows = append(cases, c), append(rows, row)
			jsonl, documents = jsonl+string(must(json.Marshal(c)))+"\n", documents+"---\n"+asYAML(c)
		}
		want := identities(mustParse(t, jsonl))
		held := object{"authors": []object{{"name": "a"}}, "cases": cases, "version": 2}
		for _, file := range [][2]string{
			{"c.jsonl", jsonl},
			{"c.json", string(must(json.Marshal(cases)))},
			{"c.json", string(must(json.Marshal(held)))},
			{"c.json", string(must(json.MarshalIndent(object{"any name": cases}, "", "\t")))},
			{"c.yaml", asYAML(cases)},
			{"c.yml.gz", asYAML(held)},
			{"stdin", documents},
			{"c.csv", asTable(t, rows, delimiter)},
			{"c.txt", asTable(t, rows, delimiter)},
		} {
			c, err := read(file[0], save(t, file[1]), orders)
			if err != nil {
				t.Fatalf("%v\n%s", err, file[1])
			}
			if got := identities(c); got != want {
				t.Fatalf("%s\n got %s\nwant %s", file[1], got, want)
			}
		}
	})
}

func TestShortValuesAreCanonicalToo(t *testing.T) {
	var value *rapid.Generator[string]
	scalar := rapid.SampledFrom(strings.Fields(`0 -0 10 -7 1.50 1E2 100000000000000000000000 true null "é" "\u00e9" "a\"," "" [] [2.0,{"b":1,"a":2}]`))
	member := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(strings.Fields(`"a": "a!": "\u0061": "B": "é": "": "}":`)).Draw(t, "key") + value.Draw(t, "value")
	})
	value = rapid.OneOf(scalar, scalar, rapid.Map(rapid.SliceOfN(member, 0, 3), func(m []string) string { return "{" + strings.Join(m, ",") + "}" }))
	rapid.Check(t, func(t *rapid.T) {
		checkCanonical(t, []byte("{"+member.Draw(t, "first")+","+member.Draw(t, "second")+"}"))
	})
}

func checkCanonical(t interface{ Fatalf(string, ...any) }, compact []byte) {
	want, wantErr := jsonx.Canonical(compact)
	if got, err := appendCanonical(nil, compact); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("%s: got %s, %v; want %s, %v", compact, got, err, want, wantErr)
	}
}

// endless is a file that has no end.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestLimitsEndAnEndlessFile(t *testing.T) {
	bomb := "- input: &a0 [x, x, x, x]\n  notes:\n"
	for i := range 20 {
		bomb += strings.NewReplacer("N", fmt.Sprint(i+1), "M", fmt.Sprint(i)).Replace("  - &aN {<<: [{a: *aM}], b: *aM, c: *aM, d: *aM}\n")
	}
	for _, tt := range [][4]string{
		{"c.json", "[\n{\"input\": \"", "x", "2: the case is over the limit of 16 MiB"},
		{"c.json", "[\n{\"input\": ", "[", "2: JSON nesting is over the limit of 256"},
		{"c.json", "[\n", "1,\n", `2: a case is an object with an "input", not "1"`},
		{"c.yaml", "- input: 1\n- input: |\n", "    " + strings.Repeat("x", 999) + "\n", "2: the case is over the limit of 16 MiB"},
		{"c.yaml", "- input: 1\n- input: " + strings.Repeat("[", 256) + strings.Repeat("]", 256) + "\n", "- input: 1\n", "2: YAML nesting is over the limit of 256"},
		{"c.yaml", "- input: &a [*a]\n", "- input: 1\n", "1: YAML nesting is over the limit of 256"},
		{"c.yaml", "- &a {<<: *a}\n", "- input: 1\n", "1: YAML nesting is over the limit of 256"},
		{"c.yaml", bomb, "- input: 1\n", "11: with its aliases expanded, this is over the limit of 16 MiB"},
		{"c.yaml", "- {input: 1, notes: &a '" + strings.Repeat("x", 8<<20) + "'}\n", "- {input: 1, notes: *a}\n", "33: the file's aliases expand to over the limit of 256 MiB"},
		{"c.csv", "text\n\"", strings.Repeat("x", 999) + "\n", "2: the row is over the limit of 16 MiB"},
		{"c.csv", strings.Repeat("a.", 300) + "a\n", "x\n", `1: column "a.a.`},
	} {
		rest := &endless{text: strings.Repeat(tt[2], 1+4096/len(tt[2]))}
		_, err := faultless(survey(tt[0], &counted{r: io.MultiReader(strings.NewReader(tt[1]), rest)}, nil))
		if !strings.HasPrefix(fmt.Sprint(err), tt[0]+":"+tt[3]) || rest.read > 17<<20 {
			t.Errorf("%.40q: after %d bytes, got %.200v, want %s", tt[1], rest.read, err, tt[3])
		}
	}
}

func fuzzFormat(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, typed bool) {
		opts := map[bool]*Options{true: orders}[typed]
		c, err := read(name, text, opts)
		if err != nil {
			if !strings.HasPrefix(err.Error(), name+":") {
				t.Fatalf("bad message %q", err)
			}
			return
		}
		ids := map[string]bool{"": true}
		for _, each := range c.Cases {
			if ids[each.ID] || each.Group == "" || each.Split != Dev && each.Split != Hidden || each.Line < 1 || jsonx.Check(each.Input) != nil {
				t.Fatalf("bad case %+v", each)
			}
			ids[each.ID] = true
			checkCanonical(t, each.Input)
		}
	})
}

func FuzzJSONL(f *testing.F) {
	fuzzFormat(f, "c.jsonl", "{\"input\":1}\n{\"input\":1.0}\n[", gzipped(`{"input":1}`),
		`{"id":1,"input":{"a":[1e3]},"expected":null,"tags":"t","pinned":true,"added":"2025-01-31"}`,
		`{"input":2,"recorded":[{"http":"GET http://a/","headers":{"a":1},"body":{}}],"assert":[{"use":"exact","expected":1}]}`)
}

func FuzzJSON(f *testing.F) {
	fuzzFormat(f, "c.json", "[{\"input\": \"]\\\"\"},\n {\"input\": [1]}]", "{\n\"a\": [1], \"cases\": [{\"input\": {}}], \"id\": 2}", "{\n\"input\": 1}")
}

func FuzzYAML(f *testing.F) {
	fuzzFormat(f, "c.yaml", "- &a\n  input: {qty: 0x1F, text: 01}\n- <<: *a\n  id: 1\n", "a: 1\ncases:\n  - input: |\n      x\nb: [2]\n...\n--- {input: !!str 1}\n")
}

func FuzzTable(f *testing.F) {
	fuzzFormat(f, "c.csv", "sep=;\nTitle\ntext;price;sizes[0];expected\n\"a\n\"\"b\";1.234,5;2;{}\n", "input\ttext\texpected.total\n\t\"a\" b\t1E+20\n")
}

func BenchmarkLoad(b *testing.B) {
	for _, format := range [][4]string{
		{"jsonl", "", `{"id": "c%d", "input": {"text": "%[1]d Elm St", "qty": 2}, "expected": {"city": "Town %[1]d"}}` + "\n", ""},
		{"json", "[", `{"id": "c%d", "input": {"text": "%[1]d Elm St", "qty": 2}, "expected": {"city": "Town %[1]d"}},` + "\n", `{"input": {}}]`},
		{"yaml", "", "- id: c%d\n  input: {text: %[1]d Elm St, qty: 2}\n  expected: {city: Town %[1]d}\n", ""},
		{"csv", "id,text,qty,expected.city\n", "c%d,%[1]d Elm St,2,Town %[1]d\n", ""},
	} {
		for _, cases := range []int{2_000, 200_000} {
			b.Run(fmt.Sprintf("%s/%d", format[0], cases), func(b *testing.B) {
				file := must(os.Create(filepath.Join(b.TempDir(), "c."+format[0])))
				must(fmt.Fprint(file, format[1]))
				for i := range cases {
					must(fmt.Fprintf(file, format[2], i))
				}
				must(fmt.Fprint(file, format[3]))
				must(0, file.Close())
				b.ReportAllocs()
				for b.Loop() {
					must(Load(file.Name(), orders))
				}
			})
		}
	}
}
