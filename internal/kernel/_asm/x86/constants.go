package x86

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// constants keeps as many broadcast words in registers, throughout a loop, as a formula leaves room for.
type constants struct {
	isa
	from []Mem
	held []vec
}

// around emits a loop. Its constants are known only afterwards, so their loading follows it, and runs first.
func (c *constants) around(loop func()) {
	load, start, done := newLabel("constants"), newLabel("start"), newLabel("done")
	JMP(LabelRef(load))
	Label(start)
	loop()
	JMP(LabelRef(done))
	Label(load)
	for i, v := range c.held {
		VBROADCASTSS(c.from[i], v)
	}
	JMP(LabelRef(start))
	Label(done)
}

func (c *constants) get(from Mem) vec {
	const temporaries = 8
	if i := slices.Index(c.from, from); i >= 0 {
		return c.held[i]
	}
	if len(c.held) == c.registers()-temporaries {
		return c.broadcast(from)
	}
	c.from, c.held = append(c.from, from), append(c.held, c.vector())
	return c.held[len(c.held)-1]
}

// expendable returns a register with the value of v that may be overwritten.
func (c *constants) expendable(v vec) vec {
	if !slices.Contains(c.held, v) {
		return v
	}
	spare := c.vector()
	VMOVAPS(v, spare)
	return spare
}
