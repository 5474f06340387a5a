package main

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

// confirmationTable lists the items that are calls.
func confirmationTable(items []rollout.Item, answered bool) term.Table {
	table := term.Table{Header: []string{"ID", "TOOL", "CALLER", "TIME LEFT", "ARGUMENTS"}}
	if answered {
		table.Header[3], table.Header[4] = "CALLED", "ANSWER"
	}
	for _, item := range items {
		switch caller := term.Clip(callerOf(item), 40); {
		case item.Kind != rollout.KindConfirm:
		case answered:
			table.Add(item.ID, item.Tool, caller, localTime(item.Created), term.Clip(item.Answer.Ruling(), maxNote))
		default:
			table.Add(item.ID, item.Tool, caller, timeLeft(item), term.Clip(jsonx.Compact(item.Input), maxNote))
		}
	}
	return table
}

// printConfirmation never cuts the arguments, since a person answers for all of them.
func (a *app) printConfirmation(item rollout.Item) {
	a.stdout.Line("%s  a call of %s", term.Bold.Of(item.ID), item.Tool)
	a.printField("caller", callerOf(item))
	a.printField("called", localTime(item.Created))
	if item.Answer != nil {
		a.printField("answer", item.Answer.Ruling())
		return
	}
	a.printField("time left", timeLeft(item))
	var args bytes.Buffer
	if json.Indent(&args, item.Input, "", "  ") != nil {
		args.Write(item.Input)
	}
	a.printField("arguments", args.String())
	a.printNext(
		a.step("let this one call run", "queue", "answer", item.ID, "--agree"),
		a.step("refuse it; the client sees any --comment", "queue", "answer", item.ID, "--disagree"))
}

func callerOf(item rollout.Item) string {
	if item.Via != "" {
		return item.Caller + ", through " + item.Via
	}
	return item.Caller
}

func timeLeft(item rollout.Item) string { return time.Until(item.Expires).Round(time.Second).String() }
