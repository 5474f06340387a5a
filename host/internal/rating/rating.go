// Package rating decides what people's ratings of a tool say: whether its automatic
// score can still be trusted, and how it ranks. Its functions are pure; package
// rollout draws the samples and acts.
package rating

import (
	"cmp"
	"fmt"
	"slices"
)

// The codes of the alarms that suspend automatic promotion.
const (
	AlarmFalling  = "ratings_fall"
	AlarmDisagree = "ratings_disagree"
)

// Suspends reports whether an open alarm with that code suspends automatic promotion.
func Suspends(code string) bool { return code == AlarmFalling || code == AlarmDisagree }

// Rating is a person's score of one output, from 0 to 1.
type Rating struct {
	Version string
	Score   float64
	// Automatic is the scorers' score of the same output, and Corpus the version's at the
	// time. Either may be nil.
	Automatic, Corpus *float64
	// Accepted means that a person has lifted a suspension since it was given.
	Accepted bool
}

// Finding is a reason to distrust the automatic score. Its message has only totals.
type Finding struct{ Code, Version, Message string }

// The tests run after every rating, so each must be far stricter than a single test
// would be. TestErrorRates measures what these come to.
const (
	// Latest is how many of a version's ratings count at a time.
	Latest = 60
	// A period is the latest ratings, and a test needs fewest on each side.
	period, fewest = 20, 10
	// A mean must pass a bound, or another mean, by so many standard errors.
	pastBound, pastOther = 3.0, 3.6
	// leastFall is the smallest fall that matters.
	leastFall = 0.1
	// tolerance is how far a rating may be from the automatic score, on average.
	tolerance = 0.2
	// rounding is the least change of a mean that is a rise.
	rounding = 1e-9
)

// Judge takes a tool's ratings, newest first, and looks at the version rated last.
// Ratings that are accepted raise nothing, but are what later ones are held against.
func Judge(ratings []Rating) (found []Finding) {
	if len(ratings) == 0 {
		return nil
	}
	version := ratings[0].Version
	fresh := 0
	for fresh < len(ratings) && ratings[fresh].Version == version && !ratings[fresh].Accepted {
		fresh++
	}
	recent := ratings[:min(fresh, period)]
	earlier := baseline(ratings[len(recent):])
	if message := cmp.Or(falling(ratings[:min(fresh, Latest)], baseline(ratings[fresh:])), falling(recent, earlier)); message != "" {
		found = append(found, Finding{AlarmFalling, version, message})
	}
	if !slices.ContainsFunc(ratings, accepted) { // nobody has put up with a distance
		earlier = nil
	}
	if message := disagreeing(recent, earlier); message != "" {
		found = append(found, Finding{AlarmDisagree, version, message})
	}
	return found
}

func accepted(r Rating) bool { return r.Accepted }

// baseline returns the latest ratings, back to the period that a person last accepted. To
// go further would raise the same alarm again.
func baseline(ratings []Rating) []Rating {
	ratings = ratings[:min(len(ratings), Latest)]
	i := slices.IndexFunc(ratings, accepted)
	if i < 0 {
		return ratings
	}
	end := i
	for end < min(len(ratings), i+period) && ratings[end].Version == ratings[i].Version {
		end++
	}
	return ratings[:end]
}

// falling says how ratings fell while an automatic score rose, if they did.
func falling(now, before []Rating) string {
	is, was := spreadOf(now, score), spreadOf(before, score)
	if !was.exceeds(is) || was.mean-is.mean < leastFall {
		return ""
	}
	for _, automatic := range []measure{onCorpus, onSample} {
		if to, from := spreadOf(now, automatic), spreadOf(before, automatic); min(to.n, from.n) > 0 && to.mean-from.mean > rounding {
			return fmt.Sprintf("the automatic score rose from %.3f to %.3f, while ratings fell from %.2f on %d samples to %.2f on %d",
				from.mean, to.mean, was.mean, was.n, is.mean, is.n)
		}
	}
	return ""
}

// disagreeing says how far ratings are from the scores of the same outputs, if that is
// too far. If there are ratings before, it must also have grown since.
func disagreeing(now, before []Rating) string {
	is, was := spreadOf(now, distance), spreadOf(before, distance)
	if !is.above(tolerance) || was.n >= fewest && !is.exceeds(was) {
		return ""
	}
	return fmt.Sprintf("on the same %d samples, ratings are %.2f from the automatic score on average", is.n, is.mean)
}
