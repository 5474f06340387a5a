// Package rollout holds the operations on a project's tools: evaluate, propose,
// approve, roll back and the rest. The CLI and the server are thin layers over
// it. It gathers evidence and makes moves; package gate makes every decision.
//
// Results are ready to encode as JSON. Their text may come from a plugin, a
// corpus or a proposer, so escape it before showing it.
//
// # Where things are
//
// A name stands for its file and for those that extend it: trial is trial.go and trial_*.go.
//
//   - Evaluating: eval and score, which share exam; against, saved and compare for
//     comparisons; replay; try, for a proposer's drafts.
//   - Proposing: propose, newtool and removal, from a draft, rewrite or upstream.
//   - Judging: grounds are what a trial is held on, and evidence is what it leaves, with
//     critique and callers. review gathers the facts for the gate.
//   - Moving: advance takes a version as far as it can go, by move. approve and rollback
//     are a person's moves, bound by seal; install, keep and restore are their work on
//     files. See also live, pin and suspend.
//   - Serving: lineup, manifest, shadow, confirm, token and login.
//   - Watching live versions: sample, watch, health, rank and alarm.
//   - Learning from people: feedback, rate, queue, corpus and rotate.
//   - Reading: status, overview, show, history, calls, grants, drift, audit and checkout.
//   - The record: log and changes; export, import and papers; retention and collect.
package rollout
