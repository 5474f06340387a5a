package gate

import "time"

// Traffic counts how a candidate fared on the calls that the live version answered.
type Traffic struct {
	// Calls are those that could be compared. The counts from LiveErrors on are of these,
	// but that a write which the live call lacks is both different and incomparable.
	// Against an upstream's tool, whose own writes cannot be seen, any write is different.
	Calls int `json:"calls"`
	// Incomparable calls asked for something that the live call cannot answer, or
	// for a model that was down or past the budget.
	Incomparable int `json:"incomparable"`
	// Dropped calls never reached the candidate.
	Dropped int `json:"dropped"`

	LiveErrors       int `json:"live_errors"`
	CandidateErrors  int `json:"candidate_errors"`
	LiveInvalid      int `json:"live_invalid"`
	CandidateInvalid int `json:"candidate_invalid"`
	Disagreements    int `json:"disagreements"`
	DifferentWrites  int `json:"different_writes"`
	// These count the results that were empty where the other version's was not.
	LiveEmpty      int `json:"live_empty"`
	CandidateEmpty int `json:"candidate_empty"`

	// The label-free scores are sums over the Scored calls. On an Unscored one a scorer failed.
	Scored         int     `json:"scored"`
	Unscored       int     `json:"unscored"`
	LiveScore      float64 `json:"live_score_sum"`
	CandidateScore float64 `json:"candidate_score_sum"`

	// Fuel and time are sums over the Measured calls, on which both versions succeeded.
	Measured      int           `json:"measured"`
	LiveFuel      int64         `json:"live_fuel_sum"`
	CandidateFuel int64         `json:"candidate_fuel_sum"`
	LiveTime      time.Duration `json:"live_time_sum_ns"`
	CandidateTime time.Duration `json:"candidate_time_sum_ns"`

	Elapsed time.Duration `json:"elapsed_ns"` // since the candidate entered shadow
}

// Add adds all of more but its Elapsed.
func (t *Traffic) Add(more Traffic) {
	t.Calls += more.Calls
	t.Incomparable += more.Incomparable
	t.Dropped += more.Dropped
	t.LiveErrors += more.LiveErrors
	t.CandidateErrors += more.CandidateErrors
	t.LiveInvalid += more.LiveInvalid
	t.CandidateInvalid += more.CandidateInvalid
	t.Disagreements += more.Disagreements
	t.DifferentWrites += more.DifferentWrites
	t.LiveEmpty += more.LiveEmpty
	t.CandidateEmpty += more.CandidateEmpty
	t.Scored += more.Scored
	t.Unscored += more.Unscored
	t.LiveScore += more.LiveScore
	t.CandidateScore += more.CandidateScore
	t.Measured += more.Measured
	t.LiveFuel += more.LiveFuel
	t.CandidateFuel += more.CandidateFuel
	t.LiveTime += more.LiveTime
	t.CandidateTime += more.CandidateTime
}

// Means returns the mean label-free scores, which are 0 if no call was scored.
func (t Traffic) Means() (live, candidate float64) {
	scored := float64(max(t.Scored, 1))
	return t.LiveScore / scored, t.CandidateScore / scored
}
