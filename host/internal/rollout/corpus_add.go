package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/record"
	"github.com/airlock/airlock/host/internal/schema"
)

// AddOptions says where and how cases are added.
type AddOptions struct {
	// Output is a JSONL file to add them to, in place of the tool's corpus.
	Output string
	Tags   []string
	// Force takes calls that were redacted.
	Force bool
}

// Added is the result of Rollout.AddCases.
type Added struct {
	File  string      `json:"file"`
	Added []AddedCase `json:"added"`
	// Skipped are there already. Conflicts have their input there, with another label.
	Skipped   []AddedCase `json:"skipped"`
	Conflicts []AddedCase `json:"conflicts"`
	Warnings  []string    `json:"warnings"`
}

// AddedCase is the case that an offer became, or that was in its way.
type AddedCase struct {
	Offer    string          `json:"offer"`
	ID       string          `json:"id"`
	File     string          `json:"file"`
	Line     int             `json:"line"`
	Split    corpus.Split    `json:"split"`
	Expected json.RawMessage `json:"expected,omitempty"`
}

// An intake is a tool's corpus, and the file that its new cases go to.
type intake struct {
	tool        *config.Tool
	own, target *corpus.File
	known       map[string]AddedCase // by ID, and by the spelling of the input
}

func (r Rollout) openIntake(name, output string) (*intake, error) {
	t, err := r.Project.InForce().Tool(name)
	if err != nil {
		return nil, err
	}
	in := &intake{tool: r.Project.WithSchemas(t), own: &corpus.File{}, known: map[string]AddedCase{}}
	opts := &corpus.Options{InputSchema: in.tool.Contract.InputSchema, OutputSchema: in.tool.Contract.OutputSchema}
	if t.Corpus != "" {
		if in.own, err = corpus.Open(t.Corpus, opts); err != nil {
			return nil, err
		}
	}
	if in.target = in.own; output != "" {
		if in.target, err = corpus.Open(output, opts); err != nil {
			return nil, err
		}
		if err := in.learn(r.Project, in.target); err != nil {
			return nil, err
		}
	}
	return in, in.learn(r.Project, in.own)
}

func (in *intake) learn(p *project.Project, f *corpus.File) error {
	if err := p.Resplit(in.tool, &f.Corpus); err != nil {
		return err
	}
	for _, c := range f.Cases {
		known := AddedCase{ID: c.ID, File: f.Path, Line: c.Line, Split: c.Split, Expected: c.Expected}
		in.known["id "+c.ID], in.known[string(jsonx.Spelling(c.Input))] = known, known
	}
	return nil
}

// twin finds the case that has an offer's input, or was made from it and then edited.
func (in *intake) twin(o Offer) (c AddedCase, found, same bool) {
	if c, found = in.known[o.inputKey()]; !found && record.IsID(o.caseID()) {
		c, found = in.known["id "+o.caseID()]
	}
	c.Offer = o.ID
	return c, found, found && jsonx.Equal(c.Expected, o.Expected)
}

func (in *intake) writable() error {
	if in.target.Path == "" {
		return fmt.Errorf(`%s has no corpus: give it one in %s, like "corpus: cases.jsonl", or name a file with --output`, in.tool.Name, config.FileName)
	}
	if err := in.target.Appendable(); err != nil {
		return fmt.Errorf("%w: write them to one with --output FILE.jsonl", err)
	}
	return nil
}

// Pending returns the corrections of a tool that nobody has accepted or declined, oldest
// first. With any, it also says why AddCases could not write them, before a person is asked.
func (r Rollout) Pending(ctx context.Context, tool, output string) (p Pending, err error) {
	if _, err := r.Project.InForce().Tool(tool); err != nil {
		return p, err
	}
	offers, err := r.corrections(ctx, tool)
	if len(offers) == 0 || err != nil { // the console asks about every tool, and a corpus may be large
		return Pending{Offers: []Offer{}}, err
	}
	in, err := r.openIntake(tool, output)
	if err != nil {
		return p, err
	}
	p = Pending{Offers: []Offer{}, Unwritable: in.writable()}
	for _, o := range offers {
		if twin, _, same := in.twin(o); !same {
			o.Conflict = twin.Line
			p.Offers = append(p.Offers, o)
		}
	}
	return p, err
}

// Pending is the result of Rollout.Pending.
type Pending struct {
	Offers     []Offer `json:"pending"`
	Unwritable error   `json:"-"`
}

// AddCases adds the offers that a person has accepted to a tool's corpus. If one cannot
// be a case, it adds none.
func (r Rollout) AddCases(ctx context.Context, tool string, offers []Offer, opts AddOptions) (a Added, err error) {
	unlock, err := r.Project.Store.Lock(ctx, "adding cases") // no tool has that name, and two may share a file
	if err != nil {
		return a, err
	}
	defer unlock()
	in, err := r.openIntake(tool, opts.Output)
	if err != nil {
		return a, err
	}
	if err := cmp.Or(in.writable(), in.check(offers, opts.Force)); err != nil {
		return a, err
	}
	var cases []corpus.NewCase
	var warnings []string
	fresh := map[string]string{} // the ID of the offer, by input
	for _, o := range offers {
		if _, found, _ := in.twin(o); !found && fresh[o.inputKey()] == "" {
			fresh[o.inputKey()] = o.ID
			cases = append(cases, corpus.NewCase{ID: in.idFor(o), Input: o.Input, Expected: o.Expected, Tags: opts.Tags, Added: r.now(), Recorded: o.tape.Recordings()})
			if len(o.tape.Missed()) > 0 {
				warnings = append(warnings, o.ID+" read or wrote too much to be recorded, so its case has no recorded replies")
			}
		}
	}
	before := in.target.Corpus
	if err := in.target.Append(cases); err != nil {
		return a, err
	}
	if err := in.learn(r.Project, in.target); err != nil {
		return a, err
	}
	a = in.account(offers, fresh)
	a.Warnings = append(in.warnOfReplay(before), warnings...)
	return a, nil
}

// idFor keeps an item's number from clashing with a case that somebody named alike.
func (in *intake) idFor(o Offer) string {
	if record.IsID(o.caseID()) {
		return o.caseID()
	}
	return o.ID + "-" + string(hashOfParts(o.inputKey())[:8])
}

func (in *intake) check(offers []Offer, force bool) error {
	held := project.Checkable(in.tool.Contract)
	input, inputErr := schema.Compile(held.InputSchema)
	output, outputErr := schema.Compile(held.OutputSchema)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return err
	}
	var faults []error
	for _, o := range offers {
		if o.Redacted && !force {
			faults = append(faults, fmt.Errorf("%s was redacted, so it is not the call that was made: --force adds it as it is stored", o.ID))
		} else if o.Redacted {
			continue // a mask need not fit a schema
		} else if err := input.Validate(o.Input); err != nil {
			faults = append(faults, fmt.Errorf("%s: its arguments do not fit the input schema: %w", o.ID, err))
		} else if err := output.Validate(o.Expected); err != nil {
			faults = append(faults, fmt.Errorf("%s: its label does not fit the output schema: %w", o.ID, err))
		}
	}
	return errors.Join(faults...)
}

// account says what became of each offer, once the fresh ones are in the file.
func (in *intake) account(offers []Offer, fresh map[string]string) Added {
	a := Added{File: in.target.Path, Added: []AddedCase{}, Skipped: []AddedCase{}, Conflicts: []AddedCase{}}
	for _, o := range offers {
		switch c, _, same := in.twin(o); {
		case fresh[o.inputKey()] == o.ID:
			delete(fresh, o.inputKey()) // it may have been named twice
			a.Added = append(a.Added, c)
		case same:
			a.Skipped = append(a.Skipped, c)
		default:
			a.Conflicts = append(a.Conflicts, c)
		}
	}
	return a
}

func (in *intake) warnOfReplay(before corpus.Corpus) []string {
	if before.Recorded || !in.target.Recorded || len(before.Cases) == 0 || in.tool.Unrecorded != "" {
		return []string{}
	}
	return []string{fmt.Sprintf(`these are the first recorded replies in %s, so the requests of its other cases, which have none, will now be refused: `+
		`to let their reads through, set "unrecorded: read" for %s in %s`, before.Path, in.tool.Name, config.FileName)}
}
