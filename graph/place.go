package graph

import (
	"encoding/binary"
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"gorgonia.org/gorgonia"
)

// place puts an op into the graph, or returns the node of an equal op on the same operands.
// A machine takes any two nodes with one 32-bit hash for the same, so the op is salted until its hash is new.
func (b *Builder) place(o *op) *Node {
	for twin := b.hashedLike(o); twin != nil; twin = b.hashedLike(o) {
		if other := opOf(twin); other != nil && other.equals(o) {
			other.isGradient = other.isGradient && b.differentiating
			return twin
		}
		o.salt++
	}
	o.isGradient = b.differentiating
	o.node = gorgonia.NewUniqueNode(gorgonia.In(b.graph), gorgonia.WithType(o.resultType()),
		gorgonia.WithOp(o), gorgonia.WithChildren(slices.Clone(o.operands)), gorgonia.WithShape(o.shape...))
	return o.node
}

func (b *Builder) hashedLike(o *op) *Node {
	code := o.nodeHash()
	for _, n := range b.graph.AllNodes() {
		if n.Hashcode() == code {
			return n
		}
	}
	return nil
}

func (o *op) equals(other *op) bool {
	return o.name == other.name && o.dtype == other.dtype &&
		slices.Equal(o.shape, other.shape) && slices.Equal(o.operands, other.operands)
}

// nodeHash is the Hashcode that gorgonia will give the op's node. A node cannot be made outside its graph to ask.
func (o *op) nodeHash() uint32 {
	h := fnv.New32a()
	_, _ = fmt.Fprintf(h, "%v%v", o.resultType(), o.shape)
	o.WriteHash(h)
	children := []byte{byte(len(o.operands))}
	for _, n := range o.operands {
		children = binary.LittleEndian.AppendUint32(children, n.Hashcode())
	}
	_, _ = h.Write(children)
	return h.Sum32()
}

func (o *op) WriteHash(h hash.Hash) { _, _ = fmt.Fprint(h, "dbn ", o.name, " ", o.salt) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}
