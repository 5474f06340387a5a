package worker

import (
	"encoding/binary"
	"math"
)

// codec writes values to a buffer, or reads them from it. One function for each
// type does both, so that the two cannot disagree. Once a read has failed, the
// later ones give zero values.
type codec struct {
	buf     []byte
	reading bool
	failed  bool
}

func (c *codec) fail() { c.buf, c.failed = nil, true }

func number[T ~int | ~int64 | ~uint8 | ~uint16 | ~uint64](c *codec, v *T) {
	if !c.reading {
		c.buf = binary.AppendVarint(c.buf, int64(*v))
		return
	}
	n, size := binary.Varint(c.buf)
	if size <= 0 || int64(T(n)) != n {
		c.fail()
		return
	}
	*v, c.buf = T(n), c.buf[size:]
}

// flag carries v, and returns what it carried.
func (c *codec) flag(v bool) bool {
	var n uint8
	if v {
		n = 1
	}
	number(c, &n)
	return n != 0
}

func (c *codec) bool(v *bool) {
	if set := c.flag(*v); c.reading {
		*v = set
	}
}

// unbounded is the limit of a count that only the size of its frame bounds.
const unbounded = math.MaxInt

// count carries the length of something whose items take a byte or more each.
func (c *codec) count(n, limit int) int {
	number(c, &n)
	if c.reading && (n < 0 || n > min(limit, len(c.buf))) {
		c.fail()
		return 0
	}
	return n
}

func (c *codec) take(n int) []byte {
	taken := c.buf[:n:n]
	c.buf = c.buf[n:]
	return taken
}

// bytes keeps nil apart from empty. What it reads is part of the buffer.
func (c *codec) bytes(v *[]byte) {
	if !c.flag(*v != nil) {
		return
	}
	if n := c.count(len(*v), unbounded); c.reading {
		*v = c.take(n)
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func text[T ~string](c *codec, v *T) {
	if n := c.count(len(*v), unbounded); c.reading {
		*v = T(c.take(n))
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func list[T any](c *codec, v *[]T, limit int, item func(*codec, *T)) {
	if n := c.count(len(*v), limit); c.reading && n > 0 {
		*v = make([]T, n)
	}
	for i := range *v {
		item(c, &(*v)[i])
	}
}

func optional[T any](c *codec, v **T, value func(*codec, *T)) {
	if !c.flag(*v != nil) {
		return
	}
	if c.reading {
		*v = new(T)
	}
	value(c, *v)
}

// table keeps nil apart from empty.
func (c *codec) table(v *map[string]string, limit int) {
	if !c.flag(*v != nil) {
		return
	}
	n := c.count(len(*v), limit)
	if !c.reading {
		for key, value := range *v {
			text(c, &key)
			text(c, &value)
		}
		return
	}
	*v = map[string]string{}
	for range n {
		var key, value string
		text(c, &key)
		text(c, &value)
		(*v)[key] = value
	}
}
