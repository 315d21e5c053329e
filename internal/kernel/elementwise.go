package kernel

// Function is an elementwise function of x, of a Stage's operands y and z, and of its coefficients c.
type Function int

// The functions. Momentum and Adam take a gradient as x, and update dst, y and z in place.
const (
	Linear       Function = iota // c₀·x + c₁
	Add                          // x + y
	Sub                          // x − y
	Mul                          // x·y
	Div                          // x/y
	Exp                          // eˣ
	Sqrt                         // √x
	ReLU                         // max(0, x)
	Gate                         // x where y > 0, else 0
	Sigmoid                      // 1/(1 + e⁻ˣ)
	SigmoidSlope                 // x·y·(1 − y)
	Softplus                     // log(1 + eˣ)
	Uniform                      // a draw from [0, 1)
	Normal                       // a draw from N(0, 1)
	Bernoulli                    // 1 with probability x, else 0
	Dropout                      // c₁·x with probability c₀, else 0
	Momentum                     // y = c₀·y + c₁·x + c₂·dst; dst += y
	Adam                         // y += c₀(x − y); z += c₁(x² − z); dst = c₄·dst + c₃·y/(√z + c₂)
	functionCount
)

// Stage is one function in a chain. Each stage's result is the next one's x.
type Stage[T Float] struct {
	Function     Function
	Y, Z         Matrix[T] // shaped like the result; unset if the function does not use them
	Coefficients [6]T
	Key          Key
}

// tileElements is the size of a block that stays in the first-level cache through a chain of stages.
const tileElements = 3072

// elementCost is the rough cost of one stage on one element, in multiply-adds.
const elementCost = 16

// Apply sets dst to x passed through one or more stages. dst may be x.
func Apply[T Float](dst, x Matrix[T], stages []Stage[T]) { apply(dst, nil, x, stages) }

// SumRowsOf is SumRows of what Apply would give, which is never stored.
func SumRowsOf[T Float](sums []T, x Matrix[T], stages []Stage[T]) {
	apply(Matrix[T]{Rows: x.Rows, Cols: x.Cols}, sums, x, stages)
}

func apply[T Float](dst Matrix[T], sums []T, x Matrix[T], stages []Stage[T]) {
	w := borrow[T]()
	defer w.release()
	job := &w.elementwise
	*job = elementwiseJob[T]{set: w.set, dst: dst, x: x, sums: sums, stages: append(job.stages[:0], stages...)}
	job.bands = min(dst.Rows, threadsFor(dst.Rows*dst.Cols*len(stages)*elementCost))
	run(job, job.bands, job.bands, &w.scratch)
}

type elementwiseJob[T Float] struct {
	set    *instructionSet[T]
	dst, x Matrix[T]
	sums   []T // if set, dst has no data
	stages []Stage[T]
	bands  int
}

func (j *elementwiseJob[T]) do(band int, s *scratch) {
	from, to := share(j.dst.Rows, j.bands, band)
	cols := j.dst.Cols
	for row, step := from, max(1, tileElements/cols); row < to; row += step {
		rows := min(step, to-row)
		tile := Dense(view[T](&s.sums, rows*cols), rows, cols)
		if j.set.chain(j.dst, j.x.Block(row, 0, rows, cols), tile, row, 0, j.stages); j.sums != nil {
			sumRows(j.sums[row:], tile)
		}
	}
}

// chain passes x through the stages, by way of tile, into the block of dst that starts at (row, col).
// If dst has no data, the result stays in tile.
func (set *instructionSet[T]) chain(dst, x, tile Matrix[T], row, col int, stages []Stage[T]) {
	here := func(m Matrix[T]) Matrix[T] {
		if m.Data == nil {
			return m
		}
		return m.Block(row, col, x.Rows, x.Cols)
	}
	for i := range stages {
		stage := &stages[i]
		if i == len(stages)-1 && dst.Data != nil {
			tile = here(dst)
		}
		set.elementwise(stage.Function, operands[T]{
			tile, x, here(stage.Y), here(stage.Z), stage.Coefficients, stage.Key.at(row*dst.Cols + col), dst.Cols,
		})
		x = tile
	}
}

// operands is what one function needs for one block.
type operands[T Float] struct {
	dst, x, y, z Matrix[T]
	c            [6]T
	first        counter // at the block's first element
	pitch        int     // positions from one row to the next
}

// scaled is the stage that multiplies by a factor.
func scaled[T Float](factor T) Stage[T] {
	return Stage[T]{Function: Linear, Coefficients: [6]T{factor}}
}

// Widen sets dst to the bytes of src, each over the divisor.
func Widen(dst []float32, src []byte, divisor float32) {
	active[float32]().widen(dst[:len(src)], src, divisor)
}
