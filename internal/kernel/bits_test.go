package kernel

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// pinned checks a hash of what compute returns on every assembly set. No process can run both x86 and
// NEON, so these constants are what holds the two to the same bits.
func pinned(t *testing.T, want uint64, compute func(r *rand.Rand) []float32) {
	t.Helper()
	defer func(set *instructionSet[float32]) { set32 = set }(set32)
	for _, set32 = range testedSets[1:] {
		hash := fnv.New64a()
		for _, x := range compute(rand.New(rand.NewPCG(11, 12))) {
			bits := math.Float32bits(x)
			if x != x { // processors differ in a NaN's sign and payload
				bits = math.MaxUint32
			}
			hash.Write(binary.LittleEndian.AppendUint32(nil, bits))
		}
		if got := hash.Sum64(); got != want {
			t.Errorf("%s: the hash is %#016x, want %#016x", set32.name, got, want)
		}
	}
}

// ordinary draws magnitudes from 2⁻⁸ to 2⁸. It does no arithmetic, which Go may fuse on one architecture
// and not on another.
func ordinary(r *rand.Rand) float32 {
	const exponentBits = 0xff << 23
	return math.Float32frombits(r.Uint32()&^exponentBits | (127-8+r.Uint32N(16))<<23)
}

var extremes = []float32{0, 0x1p-149, 0x1p-127, 0x1p-126, 1e-30, 1e-19, 1, 87.5, 88.5, 1e19, math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())}

func oftenExtreme(r *rand.Rand) func() float32 {
	return func() float32 {
		extreme := pick(r, extremes...)
		return pick(r, ordinary(r), ordinary(r), ordinary(r), ordinary(r), extreme, -extreme)
	}
}

func TestFunctionsKeepTheirBits(t *testing.T) {
	for f, want := range [functionCount]uint64{
		Linear:       0xdfbc9374888a3853,
		Add:          0x2d74fcc321999966,
		Sub:          0x7949caf8dc640ad2,
		Mul:          0xa2352b8ec270ab5e,
		Div:          0x89563945dd359c6b,
		Exp:          0xa18e538b87e800df,
		Sqrt:         0xd91458fe21c4ac8c,
		ReLU:         0x46680e644c10a032,
		Gate:         0x872205fe1de3d34c,
		Sigmoid:      0xbbc7536ac1b004ec,
		SigmoidSlope: 0x83c99d17ab705c6c,
		Softplus:     0xf034696511060734,
		Uniform:      0x6de656d2272447bd,
		Normal:       0xe9f5d90f8bb4d622,
		Bernoulli:    0xd7874948deae5be4,
		Dropout:      0x46cbdc8cafd5e868,
		Momentum:     0x78c26682a700cad3,
		Adam:         0xd743106a6f6cb8c2,
	} {
		t.Run(fmt.Sprint(f), func(t *testing.T) {
			pinned(t, want, func(r *rand.Rand) (results []float32) {
				for _, cols := range awkwardSizes {
					operand := func() guarded { return newGuarded(r, 5, cols, oftenExtreme(r)) }
					dst, x, y, z := operand(), operand(), operand(), operand()
					Apply(dst.Matrix, x.Matrix, []Stage[float32]{{Function(f), y.Matrix, z.Matrix, [6]float32{0.7, 0.2, 0.01, -0.1, 0.99}, Key(r.Uint64())}})
					results = slices.Concat(results, dst.values(t), y.values(t), z.values(t))
				}
				return results
			})
		})
	}
}

func TestProductsKeepTheirBits(t *testing.T) {
	for name, c := range map[string]struct {
		oneIn int // how rare a non-zero is in A
		want  uint64
	}{"dense": {1, 0x556a29bb86128b39}, "sparse": {5, 0xa00b2ca8c24e4190}} {
		t.Run(name, func(t *testing.T) {
			pinned(t, c.want, func(r *rand.Rand) (results []float32) {
				for cols := 1; cols <= 130; cols++ { // every width of every set
					rows := 1 + r.IntN(20)
					term := func() Term[float32] {
						return termOf(r, rows, 1+r.IntN(40), cols,
							func() float32 { return where(r.IntN(c.oneIn) == 0, ordinary(r)) }, func() float32 { return ordinary(r) })
					}
					dst := newGuarded(r, rows, cols, oftenExtreme(r))
					Product(dst.Matrix, []Term[float32]{term(), term()}, nil)
					results = append(results, dst.values(t)...)
				}
				return results
			})
		})
	}
}

func TestLayoutsKeepTheirBits(t *testing.T) {
	for name, c := range map[string]struct {
		layOut func(t *testing.T, r *rand.Rand, src Matrix[float32]) []float32
		want   uint64
	}{"compress": {compressedEntries, 0x29690308d5412520}, "transpose": {transposedValues, 0x78a31bd145aae31f}, "widen": {widenedBytes, 0x58ced5054ed0387b}} {
		t.Run(name, func(t *testing.T) {
			pinned(t, c.want, func(r *rand.Rand) (results []float32) {
				for _, cols := range awkwardSizes {
					for _, rows := range []int{1, 4, 7, 9, 19} {
						value := oftenExtreme(r)
						src := newGuarded(r, rows, cols, func() float32 { return pick(r, 0, value()) })
						results = append(results, c.layOut(t, r, src.Matrix)...)
					}
				}
				return results
			})
		})
	}
}

func compressedEntries(t *testing.T, r *rand.Rand, src Matrix[float32]) (entries []float32) {
	room := src.Rows*src.Cols + set32.lanes
	values := guardedRow(room)
	dst := compressed[float32]{make([]int32, room), values.Data, make([][2]int, src.Rows)}
	set32.compress(dst, r.IntN(2), src)
	values.values(t)
	for _, span := range dst.spans {
		entries = append(entries, float32(span[0]), float32(span[1]))
		for i := span[0]; i < span[1]; i++ {
			entries = append(entries, float32(dst.columns[i]), dst.values[i])
		}
	}
	return entries
}

// guardedRow takes nothing from the caller's generator, for lengths that depend on the instruction set.
func guardedRow(length int) guarded {
	r := rand.New(rand.NewPCG(0, 0))
	return newGuarded(r, 1, length, r.Float32)
}

func transposedValues(t *testing.T, r *rand.Rand, src Matrix[float32]) []float32 {
	dst := newGuarded(r, src.Cols, src.Rows, r.Float32)
	set32.transpose(dst.Matrix, src)
	return dst.values(t)
}

func widenedBytes(t *testing.T, r *rand.Rand, src Matrix[float32]) []float32 {
	dst, bytes := guardedRow(src.Cols), make([]byte, src.Cols)
	for i := range bytes {
		bytes[i] = byte(r.Uint32())
	}
	Widen(dst.Data, bytes, ordinary(r))
	return dst.values(t)
}
