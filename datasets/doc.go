// Package datasets turns data into the rows that a net trains on.
//
// A [Set] is rows of float32 values with their labels or targets. [MNISTSample], [MNIST],
// [FashionMNIST] and [Bars] give ready ones; [FromSlices], [FromTensor] and [FromGonum] adapt
// data that is already in memory.
package datasets
