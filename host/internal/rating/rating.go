// Package rating decides what people's ratings of a tool say: whether its automatic
// score can still be trusted, and how it ranks. Its functions are pure; package
// rollout draws the samples and acts.
package rating

// The codes of the alarms that suspend automatic promotion.
const (
	AlarmFalling  = "ratings_fall"
	AlarmDisagree = "ratings_disagree"
)

// Suspends reports whether an open alarm with that code suspends automatic promotion.
func Suspends(code string) bool { return code == AlarmFalling || code == AlarmDisagree }
