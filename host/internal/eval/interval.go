package eval

import (
	"cmp"
	"math"
	"slices"
)

// Interval holds the true mean with 95% confidence.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// z is the normal quantile that leaves 2.5% in each tail.
const z = 1.959964

// sample sums values in 0..1 that come in groups. The values of one group must
// be added one after another.
type sample struct {
	n, sum float64
	// Over the groups that have ended: the products of their sums and sizes.
	sumSum, sumSize, sizeSize float64

	group               int
	groupSum, groupSize float64
}

func (s *sample) add(group int, value float64) {
	if group != s.group {
		s.endGroup()
	}
	s.n, s.sum = s.n+1, s.sum+value
	s.group, s.groupSize, s.groupSum = group, s.groupSize+1, s.groupSum+value
}

func (s *sample) endGroup() {
	s.sumSum += s.groupSum * s.groupSum
	s.sumSize += s.groupSum * s.groupSize
	s.sizeSize += s.groupSize * s.groupSize
	s.groupSum, s.groupSize = 0, 0
}

func (s *sample) mean() float64 { return ratio(s.sum, s.n) }

// interval is Agresti and Coull's, extended to groups and to partial scores. It
// adds about two groups of zeros and two of ones, each as large as the typical
// value's group, and takes the cluster-robust standard error of the whole. The
// added groups keep it wide where a few values happen to agree.
func (s *sample) interval() Interval {
	if s.n == 0 {
		return Interval{0, 1}
	}
	s.endGroup()
	const added = z * z / 2
	size := s.sizeSize / s.n
	n := s.n + 2*added*size
	centre := (s.sum + added*size) / n
	squares := s.sumSum - 2*centre*s.sumSize + centre*centre*s.sizeSize
	squares += added * size * size * (centre*centre + (1-centre)*(1-centre))
	half := z * math.Sqrt(squares) / n
	return Interval{max(centre-half, 0), min(centre+half, 1)}
}

// byGroup visits the results so that those of a group come together, and numbers
// the groups. A result with no group is one of its own.
func byGroup(results []Result, visit func(group, i int)) {
	first, groups, order := map[string]int{}, make([]int, len(results)), make([]int, len(results))
	for i := range results {
		name := results[i].Group
		group, seen := first[name]
		if !seen || name == "" {
			group, first[name] = i, i
		}
		groups[i], order[i] = group, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(groups[a], groups[b]) })
	for _, i := range order {
		visit(groups[i], i)
	}
}
