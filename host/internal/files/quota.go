package files

import (
	"strconv"

	"github.com/airlock/airlock/host/internal/abi"
)

// Quota is what one call may add to its mounts. Removing a file gives nothing
// back. The zero value allows no byte and no new file.
type Quota struct {
	Bytes int64 // written, or added by a hole or a truncate
	Files int64 // files and folders made
}

func (q Quota) overBytes() error { return overLimit{"write", abi.Size(q.Bytes)} }

func (c *Call) spendBytes(n int64) error {
	if n > c.mounts.quota.Bytes-c.used.Bytes {
		return c.mounts.quota.overBytes()
	}
	c.used.Bytes += n
	return nil
}

// spendFile runs create if the quota has room, and counts it if it succeeds.
func (c *Call) spendFile(create func() error) error {
	if limit := c.mounts.quota.Files; c.used.Files >= limit {
		return overLimit{"files", strconv.FormatInt(limit, 10)}
	}
	err := create()
	if err == nil {
		c.used.Files++
	}
	return err
}
