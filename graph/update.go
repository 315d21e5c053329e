package graph

// Update changes an input node in place at the end of each run of a Program, after all that reads it.
type Update struct {
	target, source *Node
	solver         Solver
	rate           float64
	assigns        bool
}

// Descend has a solver move a parameter against its gradient.
func Descend(solver Solver, parameter, gradient *Node) Update {
	return Update{target: parameter, source: gradient, solver: solver, rate: 1}
}

// Ascend has a solver move a parameter along a statistic, as contrastive divergence does.
func Ascend(solver Solver, parameter, statistic *Node) Update {
	return Descend(solver, parameter, statistic).Times(-1)
}

// Assign copies a value into an input, for the next run to start from.
func Assign(input, value *Node) Update { return Update{target: input, source: value, assigns: true} }

// Times returns the update with its solver's rate multiplied by a factor.
func (u Update) Times(factor float64) Update {
	u.rate *= factor
	return u
}

// Minimize differentiates a cost with gorgonia.Grad, and returns the update of each parameter.
func (b *Builder) Minimize(solver Solver, cost *Node, parameters ...*Node) []Update {
	var updates []Update
	for i, gradient := range b.Grad(cost, parameters...) {
		updates = append(updates, Descend(solver, parameters[i], gradient))
	}
	return updates
}
