package notify

import (
	"regexp"
	"strings"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/term"
)

// slackMessage is the body of an incoming webhook. Text is shown in alerts, and by chat
// servers that know no blocks.
type slackMessage struct {
	Text        string       `json:"text"`
	Mrkdwn      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

// maxSection keeps a block under the 3,000 characters that Slack takes.
const maxSection = 2900

// slack has markup only in the link to the console, which no name or comment is part of.
func (e Event) slack() slackMessage {
	headline := inert(e.Data.Project + ": " + e.Data.Summary)
	lines := []string{headline}
	for _, detail := range e.details() {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+inert(detail[1]))
		}
	}
	if e.Data.URL == "" && e.Type == config.EventReview {
		lines = append(lines, "To look: airlock show "+inert(e.Data.Version))
	}
	m := slackMessage{Text: headline, Blocks: []slackBlock{{"section", slackText{Type: "plain_text", Text: term.Cut(strings.Join(lines, "\n"), maxSection)}}}}
	if e.Data.URL != "" {
		link := "<" + strings.ReplaceAll(e.Data.URL, "&", "&amp;") + "|Open in the console>"
		m.Blocks = append(m.Blocks, slackBlock{"section", slackText{"mrkdwn", link, true}})
	}
	return m
}

var (
	brackets = strings.NewReplacer("<", "‹", ">", "›")
	// linkStart finds where a chat server would see a mention, a channel, a host or a scheme.
	linkStart = regexp.MustCompile(`[@#]|[.。．｡]\pL|:\S`)
)

// inert makes text one line in which nothing is a mention or a link. A zero-width space
// breaks up what would be found without brackets.
func inert(text string) string {
	return linkStart.ReplaceAllStringFunc(brackets.Replace(term.Escape(term.Cut(text, maxComment))), func(found string) string {
		return strings.Join(strings.Split(found, ""), "\u200b") + "\u200b"
	})
}
