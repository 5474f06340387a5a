package rollout

// CaseScore is how one source did on one dev case. It is stored, as JSON.
type CaseScore struct {
	ID     string  `json:"id"`
	Group  string  `json:"group"`
	Score  float64 `json:"score"`
	Passed bool    `json:"passed"`
	Fuel   int64   `json:"fuel"`
}
