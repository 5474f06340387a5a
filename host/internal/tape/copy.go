package tape

import (
	"encoding"
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
)

// Of copies what is inside a host.Tape, whose own methods show only a part.
func Of(public encoding.BinaryMarshaler) (Tape, error) {
	data, err := public.MarshalBinary()
	if err != nil {
		return Tape{}, err
	}
	return Decode(data)
}

// Withhold returns a copy that says only that these tools were called: it has neither
// their arguments nor their replies. A call that follows it misses them.
func (t *Tape) Withhold(tools func(name string) bool) Tape {
	clean := *t
	clean.Exchanges = slices.Clone(t.Exchanges)
	for i := range clean.Exchanges {
		if x := &clean.Exchanges[i]; x.Kind == abi.KindTool && tools(x.Target) {
			x.Body, x.Reply = nil, nil
		}
	}
	clean.measure()
	return clean
}
