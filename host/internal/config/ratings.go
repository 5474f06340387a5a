package config

// Ratings is a placeholder.
type Ratings struct{}

func readRatings(*node) Ratings { return Ratings{} }

// Ranking is a placeholder.
type Ranking struct{}

func readRanking(*node) Ranking { return Ranking{} }
