//go:build !purego

package kernel

// Go itself needs NEON on arm64, so there is nothing to detect.
func assemblySets() []*instructionSet[float32] {
	return []*instructionSet[float32]{neon.named("neon")}
}
