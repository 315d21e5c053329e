//go:build (!amd64 && !arm64) || purego

package kernel

func assemblySets() []*instructionSet[float32] { return nil }

func pause() {}
