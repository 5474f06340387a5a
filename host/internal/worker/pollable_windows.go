package worker

import "os"

// pollable returns f, since Windows cannot poll an anonymous pipe.
func pollable(f *os.File) *os.File { return f }
