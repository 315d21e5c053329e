package viz

import "math"

// finite reports whether v can be drawn. The bound leaves room to subtract two such values.
func finite(v float64) bool { return math.Abs(v) <= 1e300 }

// span is the range of some finite values.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s span) empty() bool     { return s.low > s.high }
func (s span) length() float64 { return s.high - s.low }

// magnitude is the greatest distance from zero.
func (s span) magnitude() float64 { return max(-s.low, s.high) }

func (s *span) include(v float64) {
	if (v < s.low || v > s.high) && finite(v) {
		s.low, s.high = min(s.low, v), max(s.high, v)
	}
}

func (s *span) includeAll(values []float32) {
	for _, v := range values {
		s.include(float64(v))
	}
}

// normalize maps the span onto 0 to 1, in place. Values that are not finite stay so.
func (s span) normalize(values []float32) {
	for i, v := range values {
		values[i] = float32((float64(v) - s.low) / s.length())
	}
}

// opened returns a span long enough to divide, even round constant values.
func (s span) opened() span {
	switch size := s.magnitude(); {
	case size < 1e-290:
		return span{-1, 1}
	case s.length() < size*1e-9:
		return span{s.low - size/10, s.high + size/10}
	}
	return s
}

// padded returns the span with a margin, so that no point lies on an axis.
func (s span) padded() span {
	s = s.opened()
	margin := s.length() * 0.03
	return span{s.low - margin, s.high + margin}
}
