package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dbn/dbn/datasets"
)

const (
	mostConfusedClasses = 1000 // the matrix grows with the square
	mostPrintedClasses  = 25
	leastProbability    = 1e-15 // keeps one sure mistake from making the log loss infinite
)

// Classification is how well class probabilities fit the labelled rows.
type Classification struct {
	Rows             int     `json:"rows"`
	Error            float64 `json:"error"`
	BaselineError    float64 `json:"baseline_error"` // of always naming the commonest class of these rows
	BalancedAccuracy float64 `json:"balanced_accuracy"`
	LogLoss          float64 `json:"log_loss"`
	// Ranking is nil unless there are two classes, and both have rows.
	Ranking *Ranking `json:"ranking,omitempty"`
	Classes []Class  `json:"classes"`
	// Confusion counts the rows by [actual][predicted]. It is nil beyond 1,000 classes.
	Confusion [][]int `json:"confusion,omitempty"`
}

// Class is the figures of one class. A ratio with nothing to divide by is 0.
type Class struct {
	Name      string  `json:"name"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// Classify compares probabilities, a column for each class, with the labels of a set.
func Classify(probabilities datasets.Matrix, set *datasets.Set) (*Classification, error) {
	classes := len(set.Classes)
	if probabilities.Len() != len(set.Labels) || probabilities.Width() != classes {
		return nil, fmt.Errorf("the probabilities have %d rows and %d columns, but there are %d labels of %d classes",
			probabilities.Len(), probabilities.Width(), len(set.Labels), classes)
	}
	c := &Classification{}
	for row := 0; row < classes && classes <= mostConfusedClasses; row++ {
		c.Confusion = append(c.Confusion, make([]int, classes))
	}
	actual, predicted, right := make([]int, classes), make([]int, classes), make([]int, classes)
	wrong := 0
	for row, label := range set.Labels {
		if label == datasets.Unlabelled {
			continue
		}
		p := probabilities.Row(row)
		guess := slices.Index(p, slices.Max(p))
		if label < 0 || label >= classes || guess < 0 {
			return nil, fmt.Errorf("row %d has the label %d and the probabilities %v", row, label, p)
		}
		c.Rows++
		c.LogLoss -= math.Log(max(float64(p[label]), leastProbability))
		actual[label]++
		predicted[guess]++
		if guess == label {
			right[label]++
		} else {
			wrong++
		}
		if c.Confusion != nil {
			c.Confusion[label][guess]++
		}
	}
	if c.Rows == 0 {
		return nil, errors.New("no row has a label")
	}

	c.Error, c.BaselineError, c.LogLoss = ratio(wrong, c.Rows), ratio(c.Rows-slices.Max(actual), c.Rows), c.LogLoss/float64(c.Rows)
	present := 0
	for i, name := range set.Classes {
		class := Class{name, actual[i], ratio(right[i], predicted[i]), ratio(right[i], actual[i]), ratio(2*right[i], actual[i]+predicted[i])}
		c.Classes, c.BalancedAccuracy, present = append(c.Classes, class), c.BalancedAccuracy+class.Recall, present+min(class.Rows, 1)
	}
	c.BalancedAccuracy /= float64(present)
	if classes == 2 && present == 2 {
		c.Ranking = rank(probabilities, set.Labels)
		c.Ranking.Positive = set.Classes[1]
	}
	return c, nil
}

func ratio(part, whole int) float64 { return float64(part) / float64(cmp.Or(whole, 1)) }

// String is a table of the classes, with the confusion matrix beside it if they are few.
func (c *Classification) String() string {
	header, printMatrix := "class\trows\tprecision\trecall\tF1\t", len(c.Classes) <= mostPrintedClasses
	var lines []string
	for i, class := range c.Classes {
		line := fmt.Sprintf("%s\t%d\t%.3f\t%.3f\t%.3f\t", class.Name, class.Rows, class.Precision, class.Recall, class.F1)
		if printMatrix {
			header += "→" + class.Name + "\t"
			for _, count := range c.Confusion[i] {
				line += fmt.Sprint(count, "\t")
			}
		}
		lines = append(lines, line)
	}
	return aligned(header, lines)
}

// aligned lines up cells that each end in a tab.
func aligned(header string, lines []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, header+"\n"+strings.Join(lines, "\n")) // a Builder never fails
	_ = table.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
