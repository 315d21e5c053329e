package array

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
)

// element is the type of an array's values. It has either number or text.
type element struct {
	size   int
	isByte bool
	number func([]byte) float64
	text   func([]byte) []byte
}

var byteElement = element{size: 1, isByte: true}

// parseElement reads a NumPy type such as "<f4".
func parseElement(descr string) (element, error) {
	const longestText = 1 << 12
	unsupported := fmt.Errorf("the array's type %q is not real numbers or text: convert it with astype(float) or astype(str)", descr)
	if len(descr) < 3 {
		return element{}, unsupported
	}
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	size, err := strconv.Atoi(descr[2:])
	switch {
	case err != nil || size < 1 || size > longestText:
		return element{}, unsupported
	case descr[1:] == "u1":
		return byteElement, nil
	case descr[1] == 'S':
		return element{size: size, text: func(b []byte) []byte { return bytes.ToValidUTF8(bytes.TrimRight(b, "\x00"), []byte("\ufffd")) }}, nil
	case descr[1] == 'U':
		return element{size: 4 * size, text: func(b []byte) []byte { return fromUTF32(b, order) }}, nil
	}
	number, ok := map[string]func([]byte) float64{
		"b1": func(b []byte) float64 { return float64(min(b[0], 1)) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"f2": func(b []byte) float64 { return fromHalf(order.Uint16(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
	}[descr[1:]]
	if !ok {
		return element{}, unsupported
	}
	return element{size: size, number: number}, nil
}

// fromHalf converts an IEEE 754 half-precision number.
func fromHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func fromUTF32(b []byte, order binary.ByteOrder) (text []byte) {
	for ; len(b) > 0 && order.Uint32(b) != 0; b = b[4:] {
		text = utf8.AppendRune(text, rune(order.Uint32(b)))
	}
	return text
}
