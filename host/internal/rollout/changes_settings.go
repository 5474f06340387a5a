package rollout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/store"
)

// settings are what airlock.yaml says of how a tool is judged, and what it may do. They
// are stored, as JSON, and hold no scorer's config, which may quote a case.
type settings struct {
	Judges     map[string]judge  `json:"judges"`     // by such as "scorer zip"
	Thresholds map[string]string `json:"thresholds"` // by key
	Grants     []string          `json:"grants"`
}

// judge is a scorer, critic or guard.
type judge struct {
	Code     string  `json:"code"` // empty if it cannot be read
	Settings string  `json:"settings"`
	Weight   float64 `json:"weight"`
}

func (r Rollout) settingsOf(t *config.Tool) settings {
	s := settings{Judges: map[string]judge{}, Thresholds: thresholdsOf(t), Grants: grantNames(r.relative(t.Allow))}
	for _, scorer := range t.Scorers {
		s.Judges["scorer "+scorer.Name] = r.judgeOf(scorer, t)
	}
	for _, critic := range t.Critics {
		s.Judges["critic "+critic.Name] = r.judgeOf(critic, t)
	}
	for _, guard := range t.Guards {
		name, least := "guard "+guard.Name, "none"
		if guard.MinScore != nil {
			least = fmt.Sprint(*guard.MinScore)
		}
		s.Judges[name] = r.judgeOf(guard.Scorer, t)
		s.Thresholds[name+": action"], s.Thresholds[name+": covers"] = string(guard.Action), string(guard.Covers)
		s.Thresholds[name+": min_score"] = least
	}
	return s
}

func thresholdsOf(t *config.Tool) map[string]string {
	p, text := t.Promote, map[string]string{}
	for key, value := range map[string]any{
		"score_threshold": p.ScoreThreshold, "approval": p.Approval, "max_cost": p.MaxCost,
		"min_confidence": t.MinConfidence, "uncertain.above": t.Uncertain.Above, "uncertain.below": t.Uncertain.Below,
		"shadow.calls": p.Shadow.Calls, "shadow.window": p.Shadow.Window, "shadow.ignore": p.Shadow.Ignore,
		"shadow.max_disagreement": p.Shadow.MaxDisagreement, "shadow.max_incomparable": p.Shadow.MaxIncomparable,
		"canary.calls": p.Canary.Calls, "canary.window": p.Canary.Window, "confirm": t.Confirm,
	} {
		text[key] = fmt.Sprint(value)
	}
	return text
}

// judgeOf needs no network, and does not depend on where the project is.
func (r Rollout) judgeOf(s config.Scorer, t *config.Tool) judge {
	own, _ := jsonx.Canonical(s.Config) // it may have none
	l := s.Limits
	data, _ := json.Marshal([]any{ // plain values
		s.Export, string(own), s.Args, grantNames(r.relative(s.Allow)), l.Timeout, l.Memory, l.Output, l.Fuel,
		s.Step, s.Path.String(), s.Negate, s.Veto, s.Tier, s.Live, s.LabelFree,
	})
	j := judge{Settings: string(store.HashOf(data)), Weight: s.Weight}
	if s.Builtin {
		j.Code = s.Use
	} else if files, err := r.Project.PeekSource(s.Use, t.Corpus); err == nil {
		j.Code = files.Hash()
	}
	return j
}

// keepUnread takes code that cannot be read to be what it was.
func (s settings) keepUnread(before settings) {
	for name, j := range s.Judges {
		j.Code = cmp.Or(j.Code, before.Judges[name].Code)
		s.Judges[name] = j
	}
}

func (s settings) changesFrom(before settings) (changes []string) {
	had, has := slices.Sorted(maps.Keys(before.Judges)), slices.Sorted(maps.Keys(s.Judges))
	changes = cameAndWent("", had, has)
	for _, name := range has {
		if old, ok := before.Judges[name]; ok {
			changes = append(changes, s.Judges[name].changesFrom(old, name)...)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Thresholds)) {
		if old, ok := before.Thresholds[key]; ok && old != s.Thresholds[key] {
			changes = append(changes, fmt.Sprintf("%s %s to %s", key, old, s.Thresholds[key]))
		}
	}
	return append(changes, cameAndWent("grant ", before.Grants, s.Grants)...)
}

func (j judge) changesFrom(old judge, name string) (changes []string) {
	if j.Code != old.Code && old.Code != "" {
		changes = append(changes, name+": its code changed")
	}
	if j.Settings != old.Settings {
		changes = append(changes, name+": its settings changed")
	}
	if j.Weight != old.Weight {
		changes = append(changes, fmt.Sprintf("%s: weight %v to %v", name, old.Weight, j.Weight))
	}
	return changes
}

func cameAndWent(prefix string, before, after []string) (changes []string) {
	for _, name := range after {
		if !slices.Contains(before, name) {
			changes = append(changes, prefix+name+" added")
		}
	}
	for _, name := range before {
		if !slices.Contains(after, name) {
			changes = append(changes, prefix+name+" removed")
		}
	}
	return changes
}
