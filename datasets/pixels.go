package datasets

// pixels is images kept as bytes, a quarter of their size as float32.
type pixels struct {
	values []byte
	width  int
}

func (p pixels) Len() int   { return len(p.values) / p.width }
func (p pixels) Width() int { return p.width }

func (p pixels) Read(dst []float32, row int) { scalePixels(dst, p.row(row)) }

func (p pixels) row(row int) []byte { return p.values[row*p.width:][:p.width] }

// scalePixels sets dst[i] to float32(src[i])/255.
func scalePixels(dst []float32, src []byte) {
	dst = dst[:len(src)]
	for i, b := range src {
		dst[i] = float32(b) / 255
	}
}
