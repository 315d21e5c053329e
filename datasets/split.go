package datasets

import (
	"math"
	"math/rand/v2"
	"slices"
)

// split holds out a share of the rows of each stratum, and leaves each at least one.
// Unlabelled rows are held out only if all rows are unlabelled.
func split(strata []int, share float64, seed uint64) (rest, held []int) {
	groups := shuffledGroups(strata, seed)
	if len(groups) == 0 {
		groups = shuffledGroups(make([]int, len(strata)), seed)
	}
	isHeld := make([]bool, len(strata))
	seen, taken := 0, 0
	for _, group := range groups {
		// Rounding the running total keeps the whole share right when classes are many and small.
		seen += len(group)
		n := min(heldCount(seen, share)-taken, len(group)-1)
		for _, row := range group[:n] {
			isHeld[row] = true
		}
		taken += n
	}

	rest, held = make([]int, 0, len(strata)-taken), make([]int, 0, taken)
	for row := range strata {
		if isHeld[row] {
			held = append(held, row)
		} else {
			rest = append(rest, row)
		}
	}
	return rest, held
}

// heldCount is a share of some rows, rounded; any share above zero asks for at least one.
func heldCount(rows int, share float64) int {
	if share > 0 {
		return max(int(math.Round(min(share, 1)*float64(rows))), 1)
	}
	return 0
}

// shuffledGroups returns the rows of each stratum that has any, in random order.
func shuffledGroups(strata []int, seed uint64) [][]int {
	var sizes []int
	for _, stratum := range strata {
		for len(sizes) <= stratum {
			sizes = append(sizes, 0)
		}
		if stratum >= 0 {
			sizes[stratum]++
		}
	}
	groups := make([][]int, len(sizes))
	for stratum, size := range sizes {
		groups[stratum] = make([]int, 0, size)
	}
	for row, stratum := range strata {
		if stratum >= 0 {
			groups[stratum] = append(groups[stratum], row)
		}
	}
	groups = slices.DeleteFunc(groups, func(group []int) bool { return len(group) == 0 })

	random := rand.New(rand.NewPCG(seed, 0))
	for _, group := range groups {
		random.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
	}
	return groups
}

func totalLen(groups [][]int) (n int) {
	for _, group := range groups {
		n += len(group)
	}
	return n
}
