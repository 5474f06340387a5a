package record

import (
	"regexp"
	"strings"
)

// named has the pattern of each of config.NamedRedactions but card_number.
var named = map[string]*regexp.Regexp{
	"bearer_token": regexp.MustCompile(`(?i)\bbearer(?:\s+|%20|\+)[\w.~+/-]{8,}=*`),
	"email":        regexp.MustCompile(`[\pL\pN][\pL\pN._%+'-]*(?:@|%40)[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}`),
	"jwt":          regexp.MustCompile(`\beyJ[\w-]{4,}\.[\w-]{2,}\.[\w-]*`),
	"private_key":  regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`),
}

// text redacts what is not JSON.
func (p *pass) text(text string) string {
	if p.echoes != nil {
		text = p.echoes.Replace(text)
	}
	for _, rule := range p.rules {
		switch {
		case rule.Key != "":
			text = maskValues(text, rule.Key)
		case rule.Pattern != nil:
			text = rule.Pattern.ReplaceAllLiteralString(text, Mask)
		case rule.Named == "card_number":
			text = digitGroups.ReplaceAllStringFunc(text, maskCards)
		case rule.Named != "":
			text = named[rule.Named].ReplaceAllLiteralString(text, Mask)
		}
	}
	return text
}

var (
	pairStart = regexp.MustCompile(`([\pL\pN_-]+)\\?["']?[ \t]*([:=])[ \t]*`)
	// A value is quoted, or else ends with its field after "=" and with its line after ":".
	pairValue = map[string]*regexp.Regexp{
		"=": regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s&;]+)`),
		":": regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\r\n]+)`),
	}
)

// maskValues hides what follows a key in a query, a form, a log line, or JSON that was cut short.
func maskValues(text, key string) string {
	if !strings.ContainsAny(text, ":=") {
		return text
	}
	var clean strings.Builder
	for at := pairStart.FindStringSubmatchIndex(text); at != nil; at = pairStart.FindStringSubmatchIndex(text) {
		name, sign := text[at[2]:at[3]], text[at[4]:at[5]]
		clean.WriteString(text[:at[1]])
		if text = text[at[1]:]; !strings.EqualFold(strings.TrimLeft(name, "-"), key) {
			continue
		}
		if value := pairValue[sign].FindString(text); value != "" {
			clean.WriteString(Mask)
			text = text[len(value):]
		}
	}
	return clean.String() + text
}

var (
	digitGroups = regexp.MustCompile(`\d(?:[ +-]?\d){12,}`)
	digitGroup  = regexp.MustCompile(`\d+`)
)

// maskCards hides each card number in a run of groups of digits, which may go on
// with a date or another card.
func maskCards(run string) string {
	var clean strings.Builder
	done := 0
	for groups := digitGroup.FindAllStringIndex(run, -1); len(groups) > 0; {
		n := cardGroups(run, groups)
		if n > 0 {
			clean.WriteString(run[done:groups[0][0]] + Mask)
			done = groups[n-1][1]
		}
		groups = groups[max(n, 1):]
	}
	return clean.String() + run[done:]
}

// cardGroups returns the most of the first groups that make a card number: 13 to 19
// digits that start as an issuer's do, and pass the Luhn check.
func cardGroups(run string, groups [][]int) (n int) {
	digits := ""
	for i, g := range groups {
		if digits += run[g[0]:g[1]]; len(digits) > 19 || digits[0] < '2' || digits[0] > '6' {
			break
		}
		if len(digits) >= 13 && luhn(digits) {
			n = i + 1
		}
	}
	return n
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}
