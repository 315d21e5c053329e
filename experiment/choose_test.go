package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

// linkedRows makes a CSV in which b follows a, and the side tells whether a is high. All lie within 0 to scale.
func linkedRows(count int, scale float64, seed uint64) []string {
	random, lines := rand.New(rand.NewPCG(seed, 0)), []string{"a,b,noise,side"}
	for range count {
		a := random.Float64()
		b := 0.95*a + 0.05*random.Float64()
		lines = append(lines, fmt.Sprintf("%.4f,%.4f,%.4f,%s", scale*a, scale*b, scale*random.Float64(), either(a > 0.5, "high", "low")))
	}
	return lines
}

// completionError hides column b of new rows. It is a share of the squared error of filling in the mean.
func completionError(t *testing.T, stack layers.Stack, set *datasets.Set) float64 {
	t.Helper()
	whole, holed := datasets.Collect(set), datasets.Collect(set)
	for row := range holed.Len() {
		holed.Row(row)[1] = float32(math.NaN())
	}
	filled, err := generate.Complete(t.Context(), stack, holed, generate.CompleteSettings{Steps: 50})
	if err != nil {
		t.Fatal(err)
	}
	var missed, spread float64
	mean := datasets.Means(whole)[1]
	for row := range whole.Len() {
		missed += math.Pow(float64(filled.Row(row)[1]-whole.Row(row)[1]), 2)
		spread += math.Pow(float64(mean-whole.Row(row)[1]), 2)
	}
	return missed / spread
}

func prepareLinked(t *testing.T, scale float64) *job {
	t.Helper()
	j, err := prepare(t.Context(), Recipe{"data": writeFile(t, linkedRows(200, scale, 1)...), "ignore": "side"}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestDefaultsCompleteASmallTable(t *testing.T) {
	j := prepareLinked(t, 100)
	r, err := j.run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if share := completionError(t, r.Model.Stack, j.test); share > 0.2 || r.Warnings != nil {
		t.Errorf("the error is %.2f of the mean's\n%v", share, r)
	}
}

func TestPersistentChainsLearnRealValuesAtTheDefaultRate(t *testing.T) {
	j := prepareLinked(t, 100)
	stack, err := pretrain.Greedy(t.Context(), j.train, []int{64}, pretrain.Settings{Persistent: true, Epochs: 300, Batch: 20})
	if err != nil {
		t.Fatal(err)
	}
	if share := completionError(t, stack, j.test); share > 0.6 {
		t.Errorf("the error is %.2f of the mean's", share)
	}
}

func TestNamedFractionsAreModelledAsMeasurements(t *testing.T) {
	if j := prepareLinked(t, 1); !j.modelsMeasurements() {
		t.Errorf("the recipe is\n%v", j.recipe)
	}
}

func TestDefaultUpDownClassifiesASmallTable(t *testing.T) {
	r := mustTrain(t, Recipe{
		"data": writeFile(t, linkedRows(150, 100, 1)...), "test": writeFile(t, linkedRows(200, 100, 2)...),
		"label": "side", "finetune.method": "up-down",
	}, Options{})
	if r.Figures["test_error"] > 0.1 || r.Warnings != nil {
		t.Error(r)
	}
}

func TestWarningsSuggestOnlyWhatIsLeftToTry(t *testing.T) {
	r := mustTrain(t, pets(t, Recipe{"label": nil, "pretrain.rate": 1e-9, "sigma": 1}), Options{})
	if said := fmt.Sprint(r.Warnings); !strings.Contains(said, "dead") || strings.Contains(said, "scaling") || strings.Contains(said, "finetune") {
		t.Error(said)
	}
}
