package kernel

// Key names a stream of random numbers. The number at each position of a stream is a hash of the key
// and the position, so any part of it can be drawn at any time, by any thread.
type Key uint64

// Split derives an independent key, by the SplitMix64 finaliser.
func (k Key) Split(n uint64) Key {
	mix := func(h uint64) uint64 {
		h += 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		return h ^ h>>31
	}
	return Key(mix(mix(uint64(k)) ^ n))
}

// counter is a key at one position of its stream.
type counter struct {
	position uint32
	salts    [2]uint32 // two independent numbers at each position, for a normal draw
}

func (k Key) at(position int) counter {
	return counter{uint32(k) + uint32(position), [2]uint32{uint32(k >> 32), uint32(k.Split(0))}}
}

// uniform is a multiple of 2⁻²⁴ in [0, 1). The multipliers and shifts are those of Chris Wellons's
// triple32 hash, which needs only 32-bit lanes.
func (c counter) uniform(salt int) float64 {
	h := c.position
	h = (h^h>>17)*0xed5ad4bb ^ c.salts[salt]
	h = (h ^ h>>11) * 0xac4c1b51
	h = (h ^ h>>15) * 0x31848bab
	return float64((h^h>>14)>>8) / (1 << 24)
}
