package experiment

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/dbn/dbn/layers"
)

// kind is the values that a key may take. convert gives each as one Go type, however it was written.
type kind struct {
	words   string
	convert func(value any) (converted any, ok bool)
}

var (
	boolean = kind{"true or false", func(value any) (any, bool) {
		flag, ok := value.(bool)
		return flag, ok
	}}
	anyText     = textThat("text", func(text string) bool { return text != "" })
	positive    = numberThat("a number above 0", func(x float64) bool { return x > 0 })
	notNegative = numberThat("a number of at least 0", func(x float64) bool { return x >= 0 })
	share       = numberThat("a number of at least 0 and below 1", func(x float64) bool { return x >= 0 && x < 1 })
	seed        = wholeWithin(0, math.MaxInt)
	count       = wholeWithin(0, 1e9)
	size        = wholeWithin(1, 1e9)
	chainLength = wholeWithin(1, 1000)

	columns = listOf[string](kind{"a column's name or number", func(value any) (any, bool) {
		_, isName := anyText.convert(value)
		_, isNumber := size.convert(value)
		return fmt.Sprint(value), isName || isNumber
	}})
	unitType = textThat(`"bernoulli", "gaussian", "learned-gaussian", "linear", "relu" or "stepped"`, func(name string) bool {
		units, err := layers.UnitsNamed(name)
		return err == nil && !units.OneHot
	})
)

func textThat(words string, holds func(string) bool) kind {
	return kind{words, func(value any) (any, bool) {
		text, ok := value.(string)
		return text, ok && holds(text)
	}}
}

func oneOf(choices ...string) kind {
	words := `"` + strings.Join(choices[:len(choices)-1], `", "`) + `" or "` + choices[len(choices)-1] + `"`
	return textThat(words, func(text string) bool { return slices.Contains(choices, text) })
}

func numberThat(words string, holds func(float64) bool) kind {
	return kind{words, func(value any) (any, bool) {
		v := reflect.ValueOf(value)
		if !v.CanInt() && !v.CanUint() && !v.CanFloat() {
			return nil, false
		}
		x := v.Convert(reflect.TypeFor[float64]()).Float()
		return x, holds(x) && x <= math.MaxFloat32
	}}
}

func wholeWithin(least, most int) kind {
	return kind{fmt.Sprintf("a whole number from %d to %d", least, most), func(value any) (any, bool) {
		v := reflect.ValueOf(value)
		if !v.CanInt() && !v.CanUint() && (!v.CanFloat() || v.Float() != float64(int32(v.Float()))) {
			return nil, false
		}
		n := int(v.Convert(reflect.TypeFor[int]()).Int())
		return n, n >= least && n <= most
	}}
}

// listOf takes a lone value for a list of one.
func listOf[T any](item kind) kind {
	return kind{item.words + ", or a list of such", func(value any) (any, bool) {
		items := reflect.ValueOf(value)
		if items.Kind() != reflect.Slice {
			items = reflect.ValueOf([]any{value})
		}
		list := make([]T, items.Len())
		for i := range list {
			converted, ok := item.convert(items.Index(i).Interface())
			if !ok {
				return nil, false
			}
			list[i] = converted.(T)
		}
		return list, true
	}}
}

func (k kind) notEmpty() kind {
	return kind{k.words, func(value any) (any, bool) {
		list, ok := k.convert(value)
		return list, ok && reflect.ValueOf(list).Len() > 0
	}}
}

func (k kind) or(other kind) kind {
	return kind{k.words + ", or " + other.words, func(value any) (any, bool) {
		if converted, ok := k.convert(value); ok {
			return converted, true
		}
		return other.convert(value)
	}}
}
