package neon

import "fmt"

// operation emits to = a ∘ b.
type operation func(r *routine, to, a, b vector)

var (
	fadd  = encoded("fadd", "4s", 0x4e20d400)
	fsub  = encoded("fsub", "4s", 0x4ea0d400)
	fmul  = encoded("fmul", "4s", 0x6e20dc00)
	fdiv  = encoded("fdiv", "4s", 0x6e20fc00)
	fmax  = encoded("fmax", "4s", 0x4e20f400)
	fmin  = encoded("fmin", "4s", 0x4ea0f400)
	fcmgt = encoded("fcmgt", "4s", 0x6ea0e400)
	mul   = encoded("mul", "4s", 0x4ea09c00)
	bic   = encoded("bic", "16b", 0x4e601c00) // a and not b

	fmla = native("VFMLA", "S4") // to += a·b
	add  = native("VADD", "S4")
	sub  = native("VSUB", "S4")
	and  = native("VAND", "B16")
	orr  = native("VORR", "B16")
	eor  = native("VEOR", "B16")

	evenLanes, oddLanes   = native("VTRN1", "S4"), native("VTRN2", "S4")
	lowHalves, highHalves = native("VTRN1", "D2"), native("VTRN2", "D2")
)

func native(mnemonic, arrangement string) operation {
	return func(r *routine, to, a, b vector) {
		r.emit("%s V%[3]d.%[2]s, V%[4]d.%[2]s, V%[5]d.%[2]s", mnemonic, arrangement, b, a, to)
	}
}

func encoded(mnemonic, arrangement string, opcode uint32) operation {
	return func(r *routine, to, a, b vector) {
		r.word(opcode|uint32(b)<<16, to, a, fmt.Sprintf("%s v%[3]d.%[2]s, v%[4]d.%[2]s, v%[5]d.%[2]s", mnemonic, arrangement, to, a, b))
	}
}

// word spells out an instruction that Go's assembler lacks, beside its text in Arm's syntax.
func (r *routine) word(opcode uint32, to, from vector, text string) {
	r.emit("WORD $0x%08x // %s", opcode|uint32(from)<<5|uint32(to), text)
}

func (r *routine) sqrt(to, x vector) {
	r.word(0x6ea1f800, to, x, fmt.Sprintf("fsqrt v%d.4s, v%d.4s", to, x))
}

func (r *routine) toFloat(to, integer vector) {
	r.word(0x4e21d800, to, integer, fmt.Sprintf("scvtf v%d.4s, v%d.4s", to, integer))
}

func (r *routine) isZero(to, x vector) {
	r.word(0x4ea0d800, to, x, fmt.Sprintf("fcmeq v%d.4s, v%d.4s, #0.0", to, x))
}

func (r *routine) shiftRightSigned(to, x vector, by int) {
	r.word(0x4f000400|uint32(64-by)<<16, to, x, fmt.Sprintf("sshr v%d.4s, v%d.4s, #%d", to, x, by))
}

// mulAddLane emits sum += a·b[lane].
func (r *routine) mulAddLane(sum, a, b vector, lane int) {
	opcode := 0x4f801000 | uint32(lane&1)<<21 | uint32(b)<<16 | uint32(lane>>1)<<11
	r.word(opcode, sum, a, fmt.Sprintf("fmla v%d.4s, v%d.4s, v%d.s[%d]", sum, a, b, lane))
}

func (r *routine) copy(to, from vector) { r.emit("VMOV V%d.B16, V%d.B16", from, to) }

func (r *routine) clear(v vector) { r.emit("VMOVI $0, V%d.B16", v) }

func (r *routine) spread(to vector, word register) { r.emit("VDUP %s, V%d.S4", word, to) }

// broadcast fills every lane with an argument's 32 bits.
func (r *routine) broadcast(to vector, slot string) {
	r.emit("MOVWU %s, %s", slot, scratch)
	r.spread(to, scratch)
}

func (r *routine) fill(to vector, word uint32) {
	r.emit("MOVD $0x%08x, %s", word, scratch)
	r.spread(to, scratch)
}

func (r *routine) loadTable(to vector, name string, words ...uint32) {
	r.emit("MOVD $%s, %s", r.file.table(name, words...), scratch)
	r.load(to, scratch, 0, lanes)
}

func (r *routine) laneNumbers(to vector) { r.loadTable(to, "laneNumbers", 0, 1, 2, 3) }

// moves names the instruction that moves one lane or all of them. Loading one zeroes the rest.
var moves = map[int]string{1: "FMOVS", lanes: "FMOVQ"}

func (r *routine) load(to vector, base register, offset, count int) {
	r.emit("%s %d(%s), F%d", moves[count], offset, base, to)
}

func (r *routine) store(from vector, base register, offset, count int) {
	r.emit("%s F%d, %d(%s)", moves[count], from, offset, base)
}

// loadNext is a load that moves the cursor past what it read.
func (r *routine) loadNext(to vector, cursor register, count int) {
	r.emit("%s.P %d(%s), F%d", moves[count], count*laneBytes, cursor, to)
}

// loadRow reads neighbouring vectors, two at a time.
func (r *routine) loadRow(row []vector, base register, offset int) {
	for ; len(row) >= 2; row, offset = row[2:], offset+2*vectorBytes {
		r.emit("FLDPQ %d(%s), (F%d, F%d)", offset, base, row[0], row[1])
	}
	if len(row) == 1 {
		r.load(row[0], base, offset, lanes)
	}
}

func (r *routine) storeRow(row []vector, base register) {
	offset := 0
	for ; len(row) >= 2; row, offset = row[2:], offset+2*vectorBytes {
		r.emit("FSTPQ (F%d, F%d), %d(%s)", row[0], row[1], offset, base)
	}
	if len(row) == 1 {
		r.store(row[0], base, offset, lanes)
	}
}
