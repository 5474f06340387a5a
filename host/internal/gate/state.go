package gate

import (
	"errors"
	"fmt"
	"slices"
)

// State is where a version stands.
type State string

// The states of a version.
const (
	Evaluating State = "evaluating"
	Rejected   State = "rejected"
	Unproven   State = "unproven"
	Shadow     State = "shadow"
	Review     State = "review"
	Canary     State = "canary"
	Live       State = "live"
	Retired    State = "retired"
)

// Waiting reports whether a candidate has passed the gate and is not yet live.
// Its evidence goes stale when the live version, corpus or rubric changes.
func (s State) Waiting() bool { return s == Shadow || s == Review || s == Canary }

// Event is something that moves a version from one state to another.
type Event string

// The events, by who causes them.
const (
	// The gate.
	EventAdopt        Event = "adopt"         // a tool's first version goes live unjudged
	EventAsk          Event = "ask"           // it is a new tool or a removal, which only a person can judge
	EventPass         Event = "pass"          // the candidate passed on the corpus
	EventFail         Event = "fail"          // it did not build, or is worse
	EventUnproven     Event = "unproven"      // it was not shown to be better
	EventWindowMet    Event = "window_met"    // it saw enough traffic
	EventTrafficFail  Event = "traffic_fail"  // it did worse on that traffic
	EventTrafficDoubt Event = "traffic_doubt" // it saw enough, and a person must look at the differences
	EventInterrupt    Event = "interrupt"     // it was a canary, and another version went live or it came to need a person
	EventRejudge      Event = "rejudge"       // its evidence is stale
	EventRetire       Event = "retire"        // another version took its place

	// A person.
	EventApprove  Event = "approve"
	EventReject   Event = "reject"
	EventOverride Event = "override"  // approve --override
	EventHotfix   Event = "hotfix"    // approve --override --now
	EventRollBack Event = "roll_back" // to this version
)

// Facts are what decides where an event leads. The zero value takes the longest
// way: through shadow and review.
type Facts struct {
	Built     bool // the version has a module that loads
	ShadowOff bool // see Window.Off
	Routine   bool // NeedsPerson gave no reason
	Canary    bool // see Proposal.TakesCanary
	// OtherCanary is the ID of the tool's canary, if that is another version.
	OtherCanary string
}

// A transition is one row of the table of states.
type transition struct {
	from []State
	to   func(Facts) State
	verb string // completes "cannot ... a version"
}

var transitions = map[Event]transition{
	EventAdopt:        {[]State{Evaluating}, always(Live), "adopt"},
	EventAsk:          {[]State{Evaluating}, always(Review), "ask about"},
	EventPass:         {[]State{Evaluating}, afterGate, "pass"},
	EventFail:         {[]State{Evaluating}, always(Rejected), "fail"},
	EventUnproven:     {[]State{Evaluating}, always(Unproven), "judge"},
	EventWindowMet:    {[]State{Shadow, Canary}, afterShadow, "end the window of"},
	EventTrafficFail:  {[]State{Shadow, Canary}, always(Rejected), "judge the traffic of"},
	EventTrafficDoubt: {[]State{Shadow}, always(Review), "end the window of"},
	EventInterrupt:    {[]State{Canary}, always(Review), "interrupt"},
	EventRejudge:      {[]State{Unproven, Shadow, Review, Canary}, always(Evaluating), "judge again"},
	EventRetire:       {[]State{Live}, always(Retired), "retire"},
	EventApprove:      {[]State{Review}, afterReview, "approve"},
	EventReject:       {[]State{Evaluating, Unproven, Shadow, Review, Canary}, always(Rejected), "reject"},
	EventOverride:     {[]State{Unproven, Rejected}, afterOverride, "override the verdict on"},
	EventHotfix:       {[]State{Evaluating, Rejected, Unproven, Shadow, Review, Canary, Retired}, always(Live), "hotfix"},
	EventRollBack:     {[]State{Retired}, always(Live), "roll back to"},
}

// advice says what a person can do with a version instead.
var advice = map[State]string{
	Evaluating: "wait for the gate's verdict, or propose it again to resume",
	Rejected:   "propose a better one, or set the verdict aside with approve --override REASON",
	Unproven:   "propose a better one, or set the verdict aside with approve --override REASON",
	Shadow:     "let airlock serve mirror calls to it until its window is met, or skip that with approve --override REASON --now",
	Review:     "approve or reject it",
	Canary:     "wait until its window is met, or skip that with approve --override REASON --now",
	Live:       "it is being served; use rollback to take it back",
	Retired:    "use rollback --to ID to make it live again",
}

// ErrTransition matches every error of Next.
var ErrTransition = errors.New("transition not allowed")

type transitionError string

func (e transitionError) Error() string { return string(e) }
func (transitionError) Unwrap() error   { return ErrTransition }

func refuse(format string, args ...any) (State, error) {
	return "", transitionError(fmt.Sprintf(format, args...))
}

// Next returns the state to which an event leads, or an error that says why it
// is not allowed and what is.
func Next(from State, event Event, f Facts) (State, error) {
	t, known := transitions[event]
	switch {
	case !known:
		return refuse("unknown event %q", event)
	case advice[from] == "":
		return refuse("unknown state %q: a newer airlock may have written it", from)
	case !f.Built && (event == EventOverride || event == EventHotfix || event == EventApprove && from == Rejected):
		return refuse("cannot approve a version that did not build: fix its source and propose it again")
	case !slices.Contains(t.from, from):
		return refuse("cannot %s a version whose state is %s: %s", t.verb, from, advice[from])
	case from == Canary && event == EventWindowMet:
		return Live, nil
	case t.to(f) == Canary && f.OtherCanary != "":
		return refuse("a tool has one canary at a time: wait for the verdict on %s, or reject it", f.OtherCanary)
	}
	return t.to(f), nil
}

func always(s State) func(Facts) State { return func(Facts) State { return s } }

func afterGate(f Facts) State {
	if f.ShadowOff {
		return afterShadow(f)
	}
	return Shadow
}

func afterOverride(f Facts) State {
	f.Routine = false
	return afterGate(f)
}

func afterShadow(f Facts) State {
	if f.Routine {
		return afterReview(f)
	}
	return Review
}

func afterReview(f Facts) State {
	if f.Canary {
		return Canary
	}
	return Live
}
