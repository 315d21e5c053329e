// Package datasets turns data into the rows that a net trains on.
//
// A [Set] is rows of float32 values with their labels or targets. [MNISTSample], [MNIST],
// [FashionMNIST] and [Bars] give ready ones; [FromSlices], [FromTensor] and [FromGonum] adapt
// data that is already in memory.
//
// A file takes three steps: [Open] reads it into a raw [Table], [Fit] learns a [Schema] from the
// training rows, and [Schema.Encode] turns any table into a Set. The schema travels with the
// model, to encode new data the same way ([Schema.Stream], [Schema.EncodeRecord]) and to bring
// results back to the user's units ([Schema.Decode], [Writer]).
package datasets
