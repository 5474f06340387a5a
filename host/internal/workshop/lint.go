package workshop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/rollout"
)

// maxFindings is how many of a lint's findings a try tells of.
const maxFindings = 10

// lint refuses a piece that has findings, other than those of the live version:
// a proposer answers only for what it wrote.
func (d *desk) lint(ctx context.Context, p *rollout.Piece) error {
	findings, err := d.findings(ctx, p)
	if err != nil || len(findings) == 0 {
		return err
	}
	live, err := d.Version(d.Live)
	if err != nil {
		return err
	}
	old, _ := d.findings(ctx, live) // one that cannot be linted, such as a package, excuses none
	var lines []string
	for _, f := range findings {
		if i := slices.IndexFunc(old, func(o build.Finding) bool { return o.Message == f.Message }); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			lines = append(lines, f.String())
		}
	}
	if len(lines) > maxFindings {
		lines = append(lines[:maxFindings], fmt.Sprintf("and %d more", len(lines)-maxFindings))
	}
	if len(lines) == 0 {
		return ctx.Err()
	}
	return blame(strings.Join(lines, "\n"))
}

func (d *desk) findings(ctx context.Context, p *rollout.Piece) ([]build.Finding, error) {
	findings, err := d.w.Rollout.Project.Lint(ctx, p.Files(), d.Tool.Source)
	if fault, ok := errors.AsType[*build.Error](err); ok {
		return nil, blame(fault.Message)
	}
	return findings, err
}
