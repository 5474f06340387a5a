package term

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	frame    = 100 * time.Millisecond
	barWidth = 20

	// Off a terminal, a stage that cannot be counted is named only once it has
	// lasted for slow, and any stage is named again after each reminder.
	slow     = 2 * time.Second
	reminder = 30 * time.Second
)

// Progress shows how far long work has come: on a terminal as one line that is
// redrawn, and elsewhere as a plain line for each stage. It is safe for
// concurrent use. Write nothing else to its Writer until Stop.
type Progress struct {
	w      *Writer
	stop   chan struct{}
	ticker sync.WaitGroup

	mu          sync.Mutex
	stage       string
	done, total int
	since       time.Time // when the stage began
	due         time.Time // when it next gets a plain line
	stopped     bool
	drawn       int // the columns that the line takes now
}

// Progress starts to show progress.
func (w *Writer) Progress() *Progress {
	p := &Progress{w: w, stop: make(chan struct{})}
	p.ticker.Go(func() {
		for frames := time.Tick(frame); ; {
			select {
			case <-p.stop:
				return
			case <-frames:
				p.tick()
			}
		}
	})
	return p
}

// Update says that done of a stage's total are done. A total of 0 is unknown.
func (p *Progress) Update(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
	if stage == p.stage || p.stopped {
		return
	}
	p.stage, p.since, p.due = stage, time.Now(), time.Now().Add(slow)
	if total > 0 && !p.w.Terminal() {
		p.announce()
	}
}

// Stop ends the progress, and wipes its line. Call it once. Later updates are ignored.
func (p *Progress) Stop() {
	close(p.stop)
	p.ticker.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	if p.drawn > 0 {
		p.w.Raw("\r" + spaces(p.drawn) + "\r")
	}
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.stage == "":
	case p.w.Terminal():
		p.draw()
	case !time.Now().Before(p.due):
		p.announce()
	}
}

func (p *Progress) announce() {
	p.due = time.Now().Add(reminder)
	switch {
	case p.total == 0:
		p.w.Line("%s ...", p.stage)
	case p.done == 0:
		p.w.Line("%s (%d) ...", p.stage, p.total)
	default:
		p.w.Line("%s (%d of %d) ...", p.stage, p.done, p.total)
	}
}

func (p *Progress) draw() {
	line := p.stage + " ..."
	if p.total > 0 {
		full := barWidth * min(p.done, p.total) / p.total
		line = fmt.Sprintf("%s [%s%s] %d/%d", p.stage, strings.Repeat("=", full), spaces(barWidth-full), p.done, p.total)
	}
	if elapsed := time.Since(p.since); elapsed >= time.Second {
		line += " " + elapsed.Truncate(time.Second).String()
	}
	line = Clip(line, p.w.columns-1) // a full line would wrap
	p.w.Raw("\r" + line + spaces(p.drawn-columnsOf(line)))
	p.drawn = columnsOf(line)
}
