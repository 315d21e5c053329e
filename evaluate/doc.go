// Package evaluate measures a trained net: its classes, its targets and its reconstructions, each beside the
// baseline of a net that has learned nothing, and the likelihood that a stack gives to data.
// docs/metrics.md and docs/likelihood.md define the figures.
package evaluate
