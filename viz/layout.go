package viz

import (
	"cmp"
	"iter"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"
)

// Lengths of a layout, in points.
const (
	boxHeight  vg.Length = 28
	rankHeight vg.Length = 56
	boxGap     vg.Length = 12
)

// sweeps is how often the ranks are passed over, alternately down and up, to improve them.
const sweeps = 40

// box is a node as it is drawn, or a waypoint: the place where a long edge passes a rank.
type box struct {
	role            role
	heading, detail string
	width           vg.Length

	operands, readers []*box

	rank, position int       // the line, from the top, and the place in it
	x              vg.Length // of the centre
}

func (b *box) isWaypoint() bool { return b.role == role{} }

// port returns how far right of the centre the i-th operand enters.
func (b *box) port(i int) vg.Length {
	n := vg.Length(len(b.operands))
	return (vg.Length(i) - (n-1)/2) * min(16, b.width/n)
}

func link(operand, reader *box) {
	operand.readers = append(operand.readers, reader)
	reader.operands = append(reader.operands, operand)
}

// layout is boxes in ranks, where every edge joins one rank to the next.
type layout struct {
	ranks         [][]*box
	width, height vg.Length
}

// arrange lays out boxes, given operands first, in the manner of Sugiyama: it ranks them, orders
// each rank so that few edges cross, and slides the boxes to straighten the edges.
func arrange(boxes []*box) layout {
	assignRanks(boxes)
	var l layout
	for _, b := range append(boxes, addWaypoints(boxes)...) {
		for len(l.ranks) <= b.rank {
			l.ranks = append(l.ranks, nil)
		}
		b.position = len(l.ranks[b.rank])
		l.ranks[b.rank] = append(l.ranks[b.rank], b)
	}
	l.untangle()
	l.straighten()
	l.measure()
	return l
}

// assignRanks puts each box just below its operands, then sinks it towards its readers unless that
// lengthens more edges than it shortens.
func assignRanks(boxes []*box) {
	for _, b := range boxes {
		for _, operand := range b.operands {
			b.rank = max(b.rank, operand.rank+1)
		}
	}
	for _, b := range slices.Backward(boxes) {
		anchors := 0 // inputs do not count: they follow
		for _, operand := range b.operands {
			if len(operand.operands) > 0 {
				anchors++
			}
		}
		if len(b.readers) >= max(anchors, 1) {
			b.rank = slices.MinFunc(b.readers, func(p, q *box) int { return p.rank - q.rank }).rank - 1
		}
	}
}

// addWaypoints breaks long edges at every rank. Those from one box share their waypoints, so they
// run as one line that branches.
func addWaypoints(boxes []*box) (waypoints []*box) {
	for _, b := range boxes {
		readers := b.readers
		b.readers = nil
		line := []*box{b}
		for _, reader := range readers {
			for b.rank+len(line) < reader.rank {
				waypoint := &box{rank: b.rank + len(line)}
				link(line[len(line)-1], waypoint)
				line, waypoints = append(line, waypoint), append(waypoints, waypoint)
			}
			above := line[reader.rank-b.rank-1]
			above.readers = append(above.readers, reader)
			reader.operands[slices.Index(reader.operands, b)] = above
		}
	}
	return waypoints
}

// sweep returns the ranks from the top on even passes, and from the bottom on odd ones.
func (l layout) sweep(pass int) iter.Seq2[int, []*box] {
	if pass%2 == 0 {
		return slices.All(l.ranks)
	}
	return slices.Backward(l.ranks)
}

// untangle reorders the ranks repeatedly, and keeps the order with the fewest crossings.
func (l layout) untangle() {
	best, fewest := l.order(), l.crossings()
	for pass := range sweeps {
		for _, rank := range l.sweep(pass) {
			sortByNeighbours(rank, pass%2 == 0)
		}
		for _, rank := range l.sweep(pass) {
			swapNeighbours(rank)
		}
		if n := l.crossings(); n < fewest {
			best, fewest = l.order(), n
		}
	}
	for i, rank := range best {
		l.ranks[i] = rank
		renumber(rank)
	}
}

func (l layout) order() (ranks [][]*box) {
	for _, rank := range l.ranks {
		ranks = append(ranks, slices.Clone(rank))
	}
	return ranks
}

func renumber(rank []*box) {
	for i, b := range rank {
		b.position = i
	}
}

// ends returns where the edges of a box meet the rank above, or the rank below, as positions.
// A fraction tells the ports of one reader apart.
func (b *box) ends(above bool) (positions []float64) {
	if above {
		for _, operand := range b.operands {
			positions = append(positions, float64(operand.position))
		}
		return positions
	}
	for _, reader := range b.readers {
		port := float64(slices.Index(reader.operands, b)) / float64(len(reader.operands))
		positions = append(positions, float64(reader.position)+port/2)
	}
	return positions
}

// sortByNeighbours orders a rank by the mean of each box's ends. A box with none keeps its place.
func sortByNeighbours(rank []*box, above bool) {
	means := make(map[*box]float64)
	var movable []*box
	for _, b := range rank {
		if ends := b.ends(above); len(ends) > 0 {
			means[b], movable = stat.Mean(ends, nil), append(movable, b)
		}
	}
	slices.SortStableFunc(movable, func(p, q *box) int { return cmp.Compare(means[p], means[q]) })
	for i, b := range rank {
		if _, moves := means[b]; moves {
			rank[i], movable = movable[0], movable[1:]
		}
	}
	renumber(rank)
}

// swapNeighbours moves each box left for as long as that removes crossings.
func swapNeighbours(rank []*box) {
	tangle := func(left, right *box) int { return crossings(left, right, true) + crossings(left, right, false) }
	for start := range rank {
		for i := start; i > 0 && tangle(rank[i], rank[i-1]) < tangle(rank[i-1], rank[i]); i-- {
			rank[i-1], rank[i] = rank[i], rank[i-1]
		}
	}
	renumber(rank)
}

// crossings counts the edges of two boxes of a rank that cross above it, or below it.
func crossings(left, right *box, above bool) (n int) {
	rightEnds := right.ends(above)
	for _, leftEnd := range left.ends(above) {
		for _, rightEnd := range rightEnds {
			if leftEnd > rightEnd {
				n++
			}
		}
	}
	return n
}

func (l layout) crossings() (n int) {
	for _, rank := range l.ranks {
		for i, left := range rank {
			for _, right := range rank[i+1:] {
				n += crossings(left, right, false)
			}
		}
	}
	return n
}

// straighten slides every box towards those that it is joined to.
func (l layout) straighten() {
	for pass := range 5 * sweeps {
		for _, rank := range l.sweep(pass) {
			slide(rank)
		}
	}
}

// pull returns where a box's edges would have it, and how strongly. Long edges pull hardest, since
// a bend in one is the most distracting.
func (b *box) pull() (x, strength vg.Length) {
	add := func(other *box, target vg.Length) {
		weight := vg.Length(1)
		if b.isWaypoint() && other.isWaypoint() {
			weight = 8
		}
		x, strength = x+weight*target, strength+weight
	}
	for i, operand := range b.operands {
		add(operand, operand.x-b.port(i))
	}
	for _, reader := range b.readers {
		add(reader, reader.x+reader.port(slices.Index(reader.operands, b)))
	}
	if strength == 0 {
		return b.x, 1e-3
	}
	return x / strength, strength
}

// slide moves the boxes of a rank as near to where they are pulled as their order and widths allow.
// Boxes that would overlap pool into a run that moves as one, as in isotonic regression.
func slide(rank []*box) {
	type run struct {
		first           int
		shift, strength vg.Length
	}
	var runs []run
	packed := make([]vg.Length, len(rank))
	for i, b := range rank {
		if i > 0 {
			packed[i] = packed[i-1] + (rank[i-1].width+b.width)/2 + boxGap
		}
		x, strength := b.pull()
		next := run{i, x - packed[i], strength}
		for len(runs) > 0 && runs[len(runs)-1].shift > next.shift {
			last := runs[len(runs)-1]
			total := last.strength + next.strength
			next = run{last.first, (last.shift*last.strength + next.shift*next.strength) / total, total}
			runs = runs[:len(runs)-1]
		}
		runs = append(runs, next)
	}
	for i, b := range slices.Backward(rank) {
		if i < runs[len(runs)-1].first {
			runs = runs[:len(runs)-1]
		}
		b.x = packed[i] + runs[len(runs)-1].shift
	}
}

// measure sets the size of the layout, and moves its left edge to zero.
func (l *layout) measure() {
	boxes, across := slices.Concat(l.ranks...), emptySpan()
	for _, b := range boxes {
		across.include(float64(b.x - b.width/2))
		across.include(float64(b.x + b.width/2))
	}
	for _, b := range boxes {
		b.x -= vg.Length(across.low)
	}
	l.width, l.height = vg.Length(across.length()), vg.Length(len(l.ranks)-1)*rankHeight+boxHeight
}
