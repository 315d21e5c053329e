//go:build !purego

package kernel

import "github.com/klauspost/cpuid/v2"

func assemblySets() (sets []*instructionSet[float32]) {
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.POPCNT) {
		sets = append(sets, avx2.named("avx2"))
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL) {
			sets = append(sets, avx512.named("avx512"))
		}
	}
	return sets
}
