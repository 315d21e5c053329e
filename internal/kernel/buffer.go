package kernel

import "unsafe"

const cacheLine = 64

// buffer is reusable memory that starts on a cache line, so that no vector load straddles two.
type buffer struct{ words []uint64 }

// view returns n elements of the buffer, growing it if need be. Their values are arbitrary.
func view[T Float | int32 | [2]int](b *buffer, n int) []T {
	var element T
	bytes := n*int(unsafe.Sizeof(element)) + cacheLine
	if 8*len(b.words) < bytes {
		b.words = make([]uint64, ceilDiv(bytes, 8))
	}
	start := unsafe.Pointer(&b.words[0])
	return unsafe.Slice((*T)(unsafe.Add(start, -uintptr(start)%cacheLine)), n)
}

// scratch is the working memory of one thread.
type scratch struct{ panel, sums buffer }
