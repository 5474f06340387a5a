package typed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/jsonx"
)

const (
	aNumber   = `{"type": "number"}`
	anInteger = `{"type": "integer"}`
	aString   = `{"type": "string"}`
)

// Each test has a column's cells, and their JSON or the start of the first error.
func TestCells(t *testing.T) {
	for _, tt := range []struct {
		schema      string
		semicolons  bool
		cells, want string
	}{
		{aString, false, `01234_ TRUE_"q"_="007"_null`, `"01234" " TRUE" "\"q\"" "007" "null"`},
		{aString, false, "#N/A", "#N/A is a spreadsheet's error"},
		{`{"type": "string", "format": "date"}`, false, "2025-01-31_1/2/2025", `"2025-01-31" "1/2/2025" is not a date`},
		{aNumber, false, "+.5_−3_1,234.50_1 234_1'234.5_6.02E+23_1,234", "0.5 -3 1234.50 1234 1234.5 6.02E+23 1234"},
		{aNumber, false, "1,5_1.234,5_0,125_1.234.567_1,234", "1.5 1234.5 0.125 1234567 1.234"},
		{aNumber, true, "1,234_1.234", `1.234 "1.234" has '.' before decimals, but a cell above has ','`},
		{aNumber, false, "1,234", `"1,234" could be in thousands`},
		{aNumber, false, "5%", `"5%" is not a number`},
		{anInteger, false, "007_3.0_1e3_1,234,567_12345678901234567890123", "7 3 1000 1234567 12345678901234567890123"},
		{anInteger, false, "1.000", `"1.000" could be in thousands`},
		{anInteger, false, "2.5", `"2.5" is not a whole number`},
		{anInteger, true, "1,23457E+11", `"1,23457E+11" looks like a long number`},
		{`{"type": "boolean"}`, false, "TRUE_no_1_Falsch_maybe", `true false true false "maybe" is not true or false`},
		{`{"type": ["string", "integer", "null"]}`, false, `12_012_1.5_"12"_null`, `12 "012" "1.5" "12" null`},
		{`{"enum": [1, 2]}`, false, "01", "1"},
		{`{"allOf": [{"$ref": "#/$defs/a~1b"}], "$defs": {"a/b": {"$ref": "#z"}, "c": {"$anchor": "z", "const": "1"}}}`, false, "1", `"1"`},
		{`{"oneOf": [{"$ref": "#"}, {"type": "boolean"}, {"type": "number"}]}`, false, "1_yes", "1 true"},
		{`{"items": {"type": "string"}}`, false, `01, 02_a, b|c_["x"]_[x]`, `["01","02"] ["a, b","c"] ["x"] "[x]": invalid JSON`},
		{`{"prefixItems": [{"type": "string"}], "items": {"type": "integer"}}`, false, "1;2", `["1",2]`},
		{`{"items": {"type": "number"}}`, true, "1,5|2_1,5", `[1.5,2] "1,5" could be one number or two`},
		{"", false, `1.50_TRUE_{"a": 1}_[draft]_"12"_"hi"_+1_1,5`, `1.50 true {"a":1} "[draft]" "12" "\"hi\"" "+1" "1,5"`},
		{"", false, "90210_01234", "90210 some cells have a leading zero"},
		{"", true, "1,5", `"1,5" could be text or a number`},
		{"", false, "{'a': 1}", `"{'a': 1}": invalid JSON`},
	} {
		column := Column{Shape: Of([]byte(tt.schema)), Semicolons: tt.semicolons}
		var got []string
		var err error
		for cell := range strings.SplitSeq(tt.cells, "_") {
			var value []byte
			if value, err = column.Append(nil, cell); err != nil {
				value = fmt.Append(nil, err)
			}
			got = append(got, string(value))
		}
		if all := strings.Join(got, " "); all != tt.want && (err == nil || !strings.HasPrefix(all, tt.want)) {
			t.Errorf("%s %s\n got %s\nwant %s", tt.schema, tt.cells, all, tt.want)
		}
	}
}

func FuzzCell(f *testing.F) {
	f.Add(aNumber, "-1.234,5e3")
	f.Add(`{"anyOf": [{"$ref": "#"}, {"type": "array", "items": {"$ref": "#"}}, {"type": "integer"}]}`, `1, ="2"; x`)
	f.Fuzz(func(t *testing.T, schema, cell string) {
		if cell = strings.ToValidUTF8(cell, "?"); strings.TrimSpace(cell) == "" {
			return
		}
		value, err := (&Column{Shape: Of([]byte(schema))}).Append(nil, cell)
		if err == nil && jsonx.Check(value) != nil {
			t.Fatalf("%q is not JSON", value)
		}
	})
}
