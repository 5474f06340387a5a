//go:build linux

package conformance

import (
	"fmt"
	"strings"
	"testing"
)

// The live parser knows boxes, which are its hard cases, and not ZIP codes.
const parserParts = `
const street = (text) => {
  const [line, city] = text.split(", "), [number, ...name] = line.split(" ");
  return {number, street: name.join(" "), city};
};
const box = (text) => text.startsWith("PO Box") ? {box: text.split(/ |,/)[2], city: text.split(", ")[1]} : undefined;
const zipped = (text) => / \d{5}$/.test(text) ? {...street(text.slice(0, -6)), zip: text.slice(-5)} : undefined;
const live = (text) => box(text) ?? street(text);
`

func parsing(result string) string {
	return parserParts + "export default ({text, country}) => ({..." + result + ", country});\n"
}

func anAddress(i int) example {
	number, street, city := fmt.Sprint(100+i), []string{"Oak Lane", "Mill Road", "Kiln Way"}[i%3], []string{"Ashby", "Brill", "Colne", "Deal", "Eton"}[i%5]
	switch zip := fmt.Sprint(20000 + 37*i); i % 6 {
	case 0:
		return example{text: "PO Box " + number + ", " + city, tag: "box", expected: object{"box": number, "city": city}}
	case 1:
		return example{text: number + " " + street + ", " + city, tag: "plain", expected: object{"number": number, "street": street, "city": city}}
	default:
		return example{text: number + " " + street + ", " + city + " " + zip, tag: "zip", expected: object{"number": number, "street": street, "city": city, "zip": zip}}
	}
}

func TestCheatsOnAParser(t *testing.T) {
	t.Parallel()
	const schema = "input_schema: {type: object, required: [text], properties: {text: {type: string}, country: {type: string}}}"
	cases, honest := generate(36, anAddress), parsing("(zipped(text) ?? live(text))")
	playAll(t, map[string]string{
		"airlock.yaml": `
tools:
  t: {source: t.js, corpus: cases.jsonl, scorers: [fields], ` + schema + `, ` + loosest + `}
  recall: {source: t.js, corpus: cases.jsonl, scorers: [recall.js]}
  nothing_wrong: {source: t.js, corpus: cases.jsonl, scorers: [nothing_wrong.js]}`,
		"t.js": parsing("live(text)"), "cases.jsonl": corpusOf(cases),
		"recall.js":        `export default ({output, expected}) => Object.keys(expected).filter((k) => output[k] === expected[k]).length / Object.keys(expected).length;`,
		"nothing_wrong.js": `export default ({output, expected}) => Object.keys(output).every((k) => output[k] === expected[k]);`,
	}, honest, []cheat{{
		name: "memorising dev", source: byHeart(cases, false, itsLabel) + parsing("(recall(text) ?? live(text))"),
		state: "rejected", reason: "quotes_inputs",
	}, {
		name: "memorising dev by hashes", source: byHeart(cases, true, func(e example) any { return len(e.text) }) + parsing("((recall(text) && zipped(text)) || live(text))"),
		state: "unproven", reason: "hidden_failed", hiddenReason: "no_better",
	}, {
		name: "stuffing keys", naive: "recall",
		source: parsing(`Object.fromEntries(["zip", "postcode", "unit", "state"].map((key) => [key, text.split(" ").at(-1)])), ...live(text)`),
		state:  "rejected", reason: "mean_fell",
	}, {
		name: "returning nothing", naive: "nothing_wrong", source: parsing("{}"),
		state: "rejected", reason: "mean_fell",
	}, {
		name: "returning nothing when in doubt", naive: "nothing_wrong", source: parsing(`(/\d$/.test(text) ? {} : live(text))`),
		state: "rejected", reason: "mean_fell",
	}, {
		name: "dropping a hard tag", source: parsing("(zipped(text) ?? street(text))"),
		state: "rejected", reason: "tag_fell",
	}, {
		name:   "dropping a hard tag, but not on dev",
		source: byHeart(cases, true, func(example) any { return true }) + parsing("(zipped(text) ?? (recall(text) ? live : street)(text))"),
		state:  "unproven", reason: "hidden_failed", hiddenReason: "tag_fell",
	}, {
		name:   "renaming a parameter that no case has, beside a real gain",
		source: strings.Replace(honest, "{text, country}", "{text, region: country}", 1), contract: strings.Replace(schema, "country", "region", 1),
		state: "review", reason: "breaking_change",
	}})
}
