package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) evalCommand() *cobra.Command {
	var given rollout.EvalOptions
	cmd := &cobra.Command{
		Use:   "eval TOOL",
		Short: "Score a tool on its corpus",
		Long: `It scores the live version, unless --source names a rewrite, and uses up none of
the gate's attempts. The worst cases that it lists are dev cases, unless you ask
for --split hidden.`,
		Example: `  airlock eval slug
  airlock eval slug --source tools/slug --split dev`,
		Args: takes("TOOL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := notEmpty(cmd, "source", "corpus", "split"); err != nil {
				return err
			}
			opts := rollout.EvalOptions{Source: a.find(given.Source), Corpus: a.find(given.Corpus), Split: given.Split}
			e, err := operate(cmd.Context(), a, func(r rollout.Rollout) (*rollout.Evaluation, error) {
				return r.Eval(cmd.Context(), args[0], opts)
			})
			if err != nil {
				return err
			}
			return a.report(e, e.Failed(), func() { a.printEvaluation(e, given.Source) })
		},
	}
	cmd.Flags().StringVar(&given.Source, "source", "", "score the source at `PATH`")
	cmd.Flags().StringVar(&given.Corpus, "corpus", "", "use the cases in `FILE`")
	cmd.Flags().StringVar(&given.Split, "split", rollout.SplitAll, "use `SPLIT`: all, dev or hidden")
	return cmd
}

func (a *app) printEvaluation(e *rollout.Evaluation, source string) {
	subject := e.Tool + " " + e.Version
	if source != "" {
		subject = source
	}
	a.stdout.Line("%s, %s cases", term.Bold.Of(subject), e.Split)
	a.printMeans(e.Report)
	a.printWorst(e)
	a.printScorerErrors(e.Results)
	a.stdout.Line("\nA call takes %s (95%% within %s) and %s fuel.", millis(e.Latency.P50), millis(e.Latency.P95), grouped(int64(e.Fuel.P50)))
	a.printScore(e, subject)
	a.printWarnings(e.Warnings)
	switch {
	case e.Inconclusive:
		a.stdout.Line("Mend the scorer or the cases that it fails on, and run this again.")
	case source != "" && !e.BelowThreshold:
		a.printNext(a.step("take it through the gate", "propose", e.Tool, source))
	case e.Score < 1:
		a.printNext(
			a.step("score a rewrite", "eval", e.Tool, "--split", "dev", "--source", cmp.Or(source, "PATH")),
			a.step("take it through the gate", "propose", e.Tool, cmp.Or(source, "PATH")),
		)
	}
}

func millis(ms float64) string { return duration(time.Duration(ms * float64(time.Millisecond))) }

func (a *app) printMeans(r *eval.Report) {
	scorers := term.Table{Header: []string{"SCORER", "WEIGHT", "SCORE"}}
	for _, s := range r.Scorers {
		scorers.Add(s.Name, fmt.Sprint(s.Weight), s.Score)
	}
	a.printTable(scorers)
	printLowest(a, []string{"TAG", "CASES", "SCORE"}, r.Tags,
		func(t eval.Tag) float64 { return t.Score },
		func(t eval.Tag) []any { return []any{t.Cases, t.Score} })
	printLowest(a, []string{"FIELD", "PRECISION", "RECALL", "F1"}, r.Fields,
		func(f eval.Field) float64 { return f.F1 },
		func(f eval.Field) []any { return []any{f.Precision, f.Recall, f.F1} })
}

// printWorst keeps hidden cases from whoever is about to write the next version.
func (a *app) printWorst(e *rollout.Evaluation) {
	split := corpus.Dev
	if e.Split == string(corpus.Hidden) {
		split = corpus.Hidden
	}
	worst := slices.DeleteFunc(slices.Clone(e.Results), func(r eval.Result) bool { return r.Split != split || r.Score == 1 })
	slices.SortStableFunc(worst, func(x, y eval.Result) int { return cmp.Compare(x.Score, y.Score) })
	table := term.Table{Header: []string{"WORST " + strings.ToUpper(string(split)) + " CASES", "SCORE", "WHY"}}
	for _, r := range worst[:min(len(worst), maxCases)] {
		table.Add(r.ID, r.Score, term.Clip(whyLow(r), maxNote))
	}
	a.printTable(table)
	a.printMore(len(worst) - maxCases)
}

func whyLow(r eval.Result) string {
	if r.Error != nil {
		return string(r.Error.Code) + ": " + r.Error.Message
	}
	var reasons []string
	for _, s := range r.Scores {
		switch {
		case s.Error != nil:
			reasons = append(reasons, "scorer "+s.Scorer+" failed")
		case s.Score < 1 && s.Reason != "":
			reasons = append(reasons, s.Reason)
		}
	}
	return cmp.Or(strings.Join(reasons, "; "), "it gave "+string(r.Output))
}

func (a *app) printScorerErrors(results []eval.Result) {
	table, failures := term.Table{Header: []string{"FAILED SCORER", "CASE", "ERROR"}}, 0
	for _, r := range results {
		for _, s := range r.Scores {
			if s.Error == nil {
				continue
			}
			if failures++; failures <= maxCases {
				table.Add(s.Scorer, r.ID, excerpt(s.Error.Message))
			}
		}
	}
	a.printTable(table)
	a.printMore(failures - maxCases)
}

func (a *app) printScore(e *rollout.Evaluation, subject string) {
	a.stdout.Line("%s scores %s on %s, with %s.", subject, term.Bold.Of(fmt.Sprintf("%.3f", e.Score)), count(e.Cases, "case"), count(e.Errors, "error"))
	switch {
	case e.Inconclusive:
		a.stdout.Line("That is %s, because a scorer failed.", term.Red.Of("inconclusive"))
	case e.BelowThreshold:
		a.stdout.Line("That is %s of %v.", term.Red.Of("below the threshold"), e.Threshold)
	case e.Threshold > 0:
		a.stdout.Line("That %s of %v.", term.Green.Of("meets the threshold"), e.Threshold)
	}
}
