package kernel

import "math"

// portable is the twin of the assembly in plain Go, and the definition of what each kernel does.
func portable[T Float]() *instructionSet[T] {
	return &instructionSet[T]{
		name: "portable", lanes: 1, denseWidth: 128, panelWidth: 128,
		dense: densePortable[T], sparse: sparsePortable[T], compress: compressPortable[T],
		transpose: transposePortable[T], elementwise: elementwisePortable[T], widen: widenPortable[T],
	}
}

func densePortable[T Float](c, a, b Matrix[T], accumulate bool, _ ahead) {
	for i := range a.Rows {
		sums, x := c.Row(i), a.Row(i)
		if !accumulate {
			clear(sums)
		}
		k := 0
		for ; k+4 <= len(x); k += 4 {
			addFourRows(sums, (*[4]T)(x[k:]), b.Row(k), b.Row(k+1), b.Row(k+2), b.Row(k+3))
		}
		for ; k < len(x); k++ {
			addRow(sums, x[k], b.Row(k))
		}
	}
}

func sparsePortable[T Float](c Matrix[T], a compressed[T], b Matrix[T], accumulate bool, _ ahead) {
	for i, span := range a.spans {
		sums, x, columns := c.Row(i), a.values[span[0]:span[1]], a.columns[span[0]:]
		if !accumulate {
			clear(sums)
		}
		row := func(k int) []T { return b.Row(int(columns[k])) }
		k := 0
		for ; k+4 <= len(x); k += 4 {
			addFourRows(sums, (*[4]T)(x[k:]), row(k), row(k+1), row(k+2), row(k+3))
		}
		for ; k < len(x); k++ {
			addRow(sums, x[k], row(k))
		}
	}
}

func addRow[T Float](sums []T, x T, b []T) {
	for j, w := range b[:len(sums)] {
		sums[j] += x * w
	}
}

// addFourRows rounds as four calls of addRow do, with a quarter of the stores.
func addFourRows[T Float](sums []T, x *[4]T, b0, b1, b2, b3 []T) {
	x0, x1, x2, x3 := x[0], x[1], x[2], x[3]
	b0, b1, b2, b3 = b0[:len(sums)], b1[:len(sums)], b2[:len(sums)], b3[:len(sums)]
	for j, sum := range sums {
		sums[j] = sum + x0*b0[j] + x1*b1[j] + x2*b2[j] + x3*b3[j]
	}
}

func compressPortable[T Float](dst compressed[T], next int, src Matrix[T]) {
	for i := range src.Rows {
		dst.spans[i][0] = next
		for k, x := range src.Row(i) {
			if x != 0 {
				dst.columns[next], dst.values[next] = int32(k), x
				next++
			}
		}
		dst.spans[i][1] = next
	}
}

func transposePortable[T Float](dst, src Matrix[T]) {
	for i := range src.Rows {
		for j, x := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = x
		}
	}
}

func widenPortable[T Float](dst []T, src []byte, divisor T) {
	for i, x := range src {
		dst[i] = T(x) / divisor
	}
}

func elementwisePortable[T Float](f Function, o operands[T]) {
	for i := range o.dst.Rows {
		draw := o.first
		draw.position += uint32(i * o.pitch)
		rowPortable(f, o.dst.Row(i), o.x.Row(i), o.y.Row(i), o.z.Row(i), o.c, draw)
	}
}

func rowPortable[T Float](f Function, dst, x, y, z []T, c [6]T, draw counter) {
	for j := range dst {
		switch f {
		case Linear:
			dst[j] = c[0]*x[j] + c[1]
		case Add:
			dst[j] = x[j] + y[j]
		case Sub:
			dst[j] = x[j] - y[j]
		case Mul:
			dst[j] = x[j] * y[j]
		case Div:
			dst[j] = x[j] / y[j]
		case Exp:
			dst[j] = T(math.Exp(float64(x[j])))
		case Sqrt:
			dst[j] = T(math.Sqrt(float64(x[j])))
		case ReLU:
			dst[j] = max(0, x[j])
		case Gate:
			dst[j] = where(y[j] > 0, x[j])
		case Sigmoid:
			dst[j] = flush(T(1 / (1 + math.Exp(float64(-x[j])))))
		case SigmoidSlope:
			dst[j] = flush(x[j] * (y[j] * (1 - y[j])))
		case Softplus:
			dst[j] = max(0, x[j]) + T(math.Log1p(math.Exp(-math.Abs(float64(x[j])))))
		case Uniform:
			dst[j] = T(draw.uniform(0))
		case Normal: // Box and Muller's transform
			dst[j] = T(math.Sqrt(-2*math.Log(1-draw.uniform(0))) * math.Sin(math.Pi*(draw.uniform(1)-0.5)))
		case Bernoulli:
			dst[j] = where(T(draw.uniform(0)) < x[j], T(1))
		case Dropout:
			dst[j] = where(T(draw.uniform(0)) < c[0], c[1]*x[j])
		case Momentum:
			y[j] = flush(c[0]*y[j] + c[1]*x[j] + c[2]*dst[j])
			dst[j] += y[j]
		case Adam:
			y[j] = flush(y[j] + c[0]*(x[j]-y[j]))
			z[j] = flush(z[j] + c[1]*(x[j]*x[j]-z[j]))
			dst[j] = c[4]*dst[j] + c[3]*(y[j]/(T(math.Sqrt(float64(z[j])))+c[2]))
		}
		draw.position++
	}
}

func where[T Float](condition bool, x T) T {
	if condition {
		return x
	}
	return 0
}

// flush zeroes what float32 would hold as a denormal: state that decays into them makes training crawl.
func flush[T Float](x T) T {
	const smallestNormal = 0x1p-126
	if -smallestNormal < x && x < smallestNormal {
		return 0
	}
	return x
}
