package store

import (
	"errors"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"
)

// UsageKept is how far back Tx.Usage can look.
const UsageKept = 30 * 24 * time.Hour

// Usage is what some served calls took. It is as small for a million as for ten.
type Usage struct {
	Tokens    int64
	Cost      float64
	Latencies Latencies
}

// AddCall takes in one more call.
func (u *Usage) AddCall(c *Call) {
	u.Tokens, u.Cost = u.Tokens+c.Tokens, u.Cost+c.Cost
	u.Latencies.add(bucketOf(c.Elapsed), 1)
}

// Add takes in other calls.
func (u *Usage) Add(more Usage) {
	u.Tokens, u.Cost = u.Tokens+more.Tokens, u.Cost+more.Cost
	for bucket, calls := range more.Latencies {
		u.Latencies.add(bucket, calls)
	}
}

// Latencies counts calls by how long they took, in eight buckets for each doubling.
type Latencies map[int]int

func (l *Latencies) add(bucket, calls int) {
	if *l == nil {
		*l = Latencies{}
	}
	(*l)[bucket] += calls
}

// bucketOf keeps the four leading bits of a duration, and their place. Its results are stored.
func bucketOf(d time.Duration) int {
	d = max(d, 16)
	dropped := bits.Len64(uint64(d)) - 4
	return dropped*8 + int(d>>dropped)
}

func middleOf(bucket int) time.Duration {
	dropped := max(bucket/8-1, 1)
	return time.Duration(bucket%8+8)<<dropped + 1<<(dropped-1)
}

// Quantile returns, to within 7%, the time that this share of the calls did not exceed.
// It is zero if there are none.
func (l Latencies) Quantile(share float64) time.Duration {
	total := 0
	for _, calls := range l {
		total += calls
	}
	left := int(math.Ceil(share * float64(total)))
	for _, bucket := range slices.Sorted(maps.Keys(l)) {
		if left -= l[bucket]; left <= 0 {
			return middleOf(bucket)
		}
	}
	return 0
}

func (u *Usage) columns() []any { return []any{&u.Tokens, &u.Cost, documentColumn{&u.Latencies}} }

// AddUsage adds to a tool's usage, for the hour that a time is in. Each new hour removes
// those that are UsageKept before it.
func (tx *Tx) AddUsage(tool string, at time.Time, more Usage) error {
	hour := at.Truncate(time.Hour)
	u, err := one(tx, (*Usage).columns, `SELECT tokens, cost, latencies FROM call_usage WHERE tool = $1 AND time = $2`, tool, timeText(hour))
	if errors.Is(err, ErrNotFound) {
		err = tx.exec(`DELETE FROM call_usage WHERE tool = $1 AND time < $2`, tool, timeText(hour.Add(-UsageKept)))
	}
	if err != nil {
		return err
	}
	u.Add(more)
	return tx.exec(`INSERT INTO call_usage (tool, time, tokens, cost, latencies) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (tool, time) DO UPDATE SET tokens = $3, cost = $4, latencies = $5`,
		tool, timeText(hour), u.Tokens, u.Cost, documentColumn{&u.Latencies})
}

// Usage sums a tool's usage, from the start of the hour that since is in.
func (tx *Tx) Usage(tool string, since time.Time) (sum Usage, err error) {
	hours, err := all(tx, (*Usage).columns, `SELECT tokens, cost, latencies FROM call_usage WHERE tool = $1 AND time >= $2`,
		tool, timeText(since.Truncate(time.Hour)))
	for _, u := range hours {
		sum.Add(u)
	}
	return sum, err
}

// Cost is the Cost of Tx.Usage, and much quicker over many hours.
func (tx *Tx) Cost(tool string, since time.Time) (cost float64, err error) {
	err = tx.row(`SELECT COALESCE(SUM(cost), 0) FROM call_usage WHERE tool = $1 AND time >= $2`, tool, timeText(since.Truncate(time.Hour))).Scan(&cost)
	return cost, err
}
