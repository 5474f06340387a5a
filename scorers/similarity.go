package scorers

import (
	"errors"
	"fmt"
	"math"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// SimilarityConfig is the config of [Similarity].
type SimilarityConfig struct {
	References
	Model string `json:"model"`
	Threshold
}

// maxEmbedding is about the text that embedding models take. Past theirs, some
// fail and others read only the start.
const maxEmbedding = 16 << 10

// Similarity scores the highest cosine between the output's embedding and a reference's.
func Similarity(c Case[SimilarityConfig]) (sdk.Score, error) {
	references, err := c.Config.or(c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	texts, limit := []string{value.Text(c.Output)}, maxEmbedding
	for _, r := range references {
		texts, limit = append(texts, value.Text(r)), max(limit, 2*len(r))
	}
	if value.Empty(c.Output) {
		return failEmpty()
	}
	if len(texts[0]) > limit {
		return failOverLimit("the output is over the limit of 16 KiB for an embedding")
	}
	vectors, err := sdk.Embed(c.Config.Model, texts...)
	if err != nil {
		return sdk.Score{}, err
	}
	best := -1.0
	for _, v := range vectors[1:] {
		similarity, err := cosine(vectors[0], v)
		if err != nil {
			return sdk.Score{}, err
		}
		best = max(best, similarity)
	}
	return c.Config.apply(sdk.Score{Score: min(max(best, 0), 1), Reason: fmt.Sprintf("cosine %.3f", best)})
}

func cosine(a, b []float64) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("the model gave vectors of %d and %d numbers", len(a), len(b))
	}
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	if aa*bb == 0 || math.IsInf(aa*bb, 0) || math.IsNaN(aa*bb) {
		return 0, errors.New("the model gave a vector that is empty, all zeros, or too large")
	}
	return ab / math.Sqrt(aa*bb), nil
}
