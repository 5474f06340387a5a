package eval

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A batch doubles while it takes under batchTime, and else starts again from one
// case. So quick cases share a trip to a worker, and slow ones still spread over
// the cores and show progress.
const (
	maxBatch  = 16
	batchTime = 50 * time.Millisecond
)

// inParallel calls do on batches that cover 0..n-1, about in order, until one
// fails or ctx ends. Calls that wait gain nothing from a batch, and get none.
func inParallel(ctx context.Context, n, waiting int, do func(ctx context.Context, from, to int) error) error {
	workers, largest := runtime.GOMAXPROCS(0), maxBatch
	if waiting > 0 {
		workers, largest = max(workers, waiting), 1
	}
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range workers {
		group.Go(func() error {
			for size := 1; ctx.Err() == nil; {
				from, start := int(next.Add(int64(size)))-size, time.Now()
				if from >= n {
					return nil
				}
				if err := do(ctx, from, min(from+size, n)); err != nil {
					return err
				}
				if size = min(2*size, largest); time.Since(start) > batchTime {
					size = 1
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
