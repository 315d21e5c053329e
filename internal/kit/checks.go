package kit

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/exact"
)

// Sigmas is how many standard errors a sampled figure may miss by. Chance does that once in two million.
const Sigmas = 5

// OK ends a test on an error.
func OK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Near checks one number.
func Near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	Close(t, what, []float64{got}, []float64{want}, tolerance)
}

// Close checks numbers one by one. A NaN is close to nothing.
func Close(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Errorf("%s: value %d is %v, want %v ± %.2g", what, i, got[i], want[i], tolerance)
			return
		}
	}
}

// Below checks that one number is less than another.
func Below(t *testing.T, what string, low, high float64) {
	t.Helper()
	if !(low < high) {
		t.Errorf("%s: %v is not below %v", what, low, high)
	}
}

// Follows checks that independent samples take each discrete state as often as they should, and no other.
func Follows(t *testing.T, samples datasets.Rows, want exact.Distribution) {
	t.Helper()
	got, n := exact.Empirical(samples), float64(samples.Len())
	for _, state := range want.States {
		p := want.Of(state)
		Near(t, fmt.Sprint("the share of ", state), got.Of(state), p, Sigmas*math.Sqrt(p*(1-p)/n)+2/n) // rare counts are skewed
	}
	for _, state := range got.States {
		if want.Of(state) == 0 {
			t.Fatalf("drew the impossible state %v", state)
		}
	}
}

// HasMoments checks each unit's mean and variance in independent samples.
func HasMoments(t *testing.T, samples datasets.Rows, want exact.Distribution) {
	t.Helper()
	const rounding = 1e-9
	got, n := exact.Empirical(samples), float64(samples.Len())
	for unit, mean := range want.Mean() {
		variance := want.Variance(unit)
		fourth := want.Average(func(state []float64) float64 { return math.Pow(state[unit]-mean, 4) })
		Near(t, fmt.Sprint("the mean of unit ", unit), got.Mean()[unit], mean, Sigmas*math.Sqrt(variance/n)+rounding)
		Near(t, fmt.Sprint("the variance of unit ", unit), got.Variance(unit), variance, Sigmas*math.Sqrt(fourth/n)+rounding)
	}
}

// Refusal is an error, and the words by which it must name its cause.
type Refusal struct {
	Words string
	Err   error
}

// Says pairs an error with the words that it must hold.
func Says(words string, err error) Refusal { return Refusal{words, err} }

// Refused checks that each error names its cause.
func Refused(t *testing.T, refusals ...Refusal) {
	t.Helper()
	for i, r := range refusals {
		if r.Err == nil || !strings.Contains(r.Err.Error(), r.Words) {
			t.Errorf("case %d: got error %v, want one that says %q", i+1, r.Err, r.Words)
		}
	}
}

// Cancelled is a context that has ended.
func Cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
