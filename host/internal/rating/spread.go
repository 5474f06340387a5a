package rating

import "math"

// A measure takes a number from a rating, if it has one.
type measure func(*Rating) (float64, bool)

func score(r *Rating) (float64, bool)    { return r.Score, true }
func onCorpus(r *Rating) (float64, bool) { return known(r.Corpus) }
func onSample(r *Rating) (float64, bool) { return known(r.Automatic) }

func distance(r *Rating) (float64, bool) {
	automatic, ok := onSample(r)
	return math.Abs(automatic - r.Score), ok
}

func known(x *float64) (float64, bool) {
	if x == nil {
		return 0, false
	}
	return *x, true
}

// leastVariance is assumed of any rater, since a few ratings can all be the same by chance.
const leastVariance = 0.2 * 0.2

// spread sums up some numbers.
type spread struct {
	n       int
	mean    float64
	squares float64 // of the distances from the mean
}

func spreadOf(ratings []Rating, of measure) (s spread) {
	for i := range ratings {
		if x, ok := of(&ratings[i]); ok {
			s.n++
			step := x - s.mean
			s.mean += step / float64(s.n)
			s.squares += step * (x - s.mean)
		}
	}
	return s
}

// uncertainty is the square of the mean's standard error.
func (s spread) uncertainty() float64 {
	return max(s.squares/float64(s.n-1), leastVariance) / float64(s.n)
}

// above is a one-sided t test of the mean against a bound.
func (s spread) above(bound float64) bool {
	return s.n >= fewest && s.mean-bound > pastBound*math.Sqrt(s.uncertainty())
}

// exceeds is Welch's one-sided t test of two means.
func (s spread) exceeds(other spread) bool {
	return min(s.n, other.n) >= fewest && s.mean-other.mean > pastOther*math.Sqrt(s.uncertainty()+other.uncertainty())
}
