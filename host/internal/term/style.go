package term

// Style is how text looks where there is colour.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Styled is text that is not yet escaped, and its style.
type Styled struct {
	Text  string
	Style Style
}

// Of returns text in this style.
func (s Style) Of(text string) Styled { return Styled{text, s} }

func (s Styled) String() string { return s.Text }

func (w *Writer) paint(style Style, text string) string {
	if !w.color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
