package serve

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressEvery is the least time between two notices of one stage.
const progressEvery = 500 * time.Millisecond

// progressOf returns a Rollout's Progress that tells the client, or nil if it did
// not ask. MCP wants one number that only rises, so the count of each stage is in
// the message.
func progressOf(ctx context.Context, req *mcp.CallToolRequest) func(stage string, done, total int) {
	notice := mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken()}
	if notice.ProgressToken == nil {
		return nil
	}
	var (
		mu        sync.Mutex
		lastStage string
		lastTime  time.Time
	)
	return func(stage string, done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if stage == lastStage && time.Since(lastTime) < progressEvery {
			return
		}
		lastStage, lastTime = stage, time.Now()
		if notice.Message = stage; total > 0 {
			notice.Message = fmt.Sprintf("%s: %d of %d", stage, done, total)
		}
		notice.Progress++
		_ = req.Session.NotifyProgress(ctx, new(notice)) // the client may have gone
	}
}
