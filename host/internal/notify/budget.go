package notify

import (
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/budget"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// actionBudget is that of an entry about a budget that is spent.
const actionBudget = "budget"

// leastQuiet keeps a budget with a short interval from filling the log and the hooks.
const leastQuiet = time.Hour

// Spent hears that a call of a tool, held to these rules, was refused. If one of their
// budgets is spent and a hook wants to know, it logs that: once for the budget's interval
// or an hour, whichever is longer, over all servers. It does not wait for the store.
func (c *Courier) Spent(tool string, rules []budget.Rule, refusal *budget.Refusal) {
	i := slices.IndexFunc(rules, func(rule budget.Rule) bool { return isSpent(rule, refusal) })
	if i < 0 {
		return
	}
	if !strings.HasPrefix(rules[i].Account, "tool ") {
		tool = ""
	}
	job, now := actionBudget+" "+rules[i].Account+" "+refusal.Setting, time.Now()
	until := now.Add(max(refusal.RetryAfter, leastQuiet))

	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := slices.ContainsFunc(c.config.Notify, func(h config.Hook) bool { return slices.Contains(h.Events, config.EventBudget) })
	if !wanted || now.Before(c.quiet[job]) {
		return
	}
	c.quiet[job] = until
	c.noting.Go(func() {
		until := c.logSpent(job, until, tool, store.Act{Time: now, Actor: "server", Action: actionBudget, Reason: refusal.Reason + " (" + refusal.Setting + ")"})
		c.mu.Lock()
		defer c.mu.Unlock()
		c.quiet[job] = until
	})
}

// isSpent is false for a refusal that is over in a moment, such as for concurrency, and
// for one that waiting does not help.
func isSpent(rule budget.Rule, refusal *budget.Refusal) bool {
	kind, ok := strings.CutPrefix(refusal.Setting, rule.Setting+".")
	return ok && refusal.RetryAfter > 0 && (kind == "calls" || kind == "tokens" || kind == "cost")
}

// logSpent returns when the budget may next be told of, which the store keeps as the job's time.
func (c *Courier) logSpent(job string, until time.Time, tool string, act store.Act) time.Time {
	err := c.store.Update(c.ctx, func(tx *store.Tx) error {
		if quiet, err := tx.Ran(job); err != nil || act.Time.Before(quiet) {
			until = quiet
			return err
		}
		if err := tx.SetRan(job, until); err != nil {
			return err
		}
		return tx.Note(tool, act)
	})
	if err != nil {
		c.log.Error("cannot log that a budget is spent", "error", err)
		return act.Time.Add(time.Minute)
	}
	return until
}
