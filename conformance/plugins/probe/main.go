// Probe is the Go plugin that the suites use to see the sandbox from inside.
package main

import (
	crand "crypto/rand"
	"errors"
	"fmt"
	oldrand "math/rand"
	"math/rand/v2"
	"time"

	"github.com/airlock/airlock/sdk"
)

type request struct {
	Do   string `json:"do"`
	Size int    `json:"size"`
}

var (
	calls int
	hoard [][]byte
)

func init() { sdk.Tool(probe) }

func main() {}

func probe(r request) (any, error) {
	calls++
	switch r.Do {
	case "count":
		return []int{calls, len(hoard)}, nil
	case "hoard":
		for range r.Size >> 20 {
			hoard = append(hoard, make([]byte, 1<<20))
		}
		return len(hoard), nil
	case "random":
		return []string{fmt.Sprint(oldrand.Int63()), fmt.Sprint(rand.Uint64()), crand.Text()}, nil
	case "now":
		return time.Now(), nil
	case "sleep":
		start := time.Now()
		time.Sleep(time.Duration(r.Size) * time.Millisecond)
		return time.Since(start).Milliseconds(), nil
	case "print":
		fmt.Println("to standard output")
		return true, nil
	case "spin":
		for {
			calls++
		}
	}
	return nil, errors.New("asked to fail")
}
