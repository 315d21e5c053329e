// Serve answers HTTP requests with the predictions of a saved model.
//
//	go run ./examples/serve runs/penguins
//	curl localhost:8080/predict -d '{"island": "Dream", "bill_length_mm": 39.5, "body_mass_g": null}'
package main

import (
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/dbn/dbn/model"
)

const maxRequestBytes = 1 << 20

func main() {
	address := flag.String("address", "localhost:8080", "where to listen")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: serve [-address HOST:PORT] MODEL")
	}
	m, err := model.Load(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving %v on %s", m, *address)
	server := &http.Server{Addr: *address, Handler: handler(m), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// handler needs no lock: any number of requests may use the model at once.
func handler(m *model.Model) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /predict", func(w http.ResponseWriter, r *http.Request) {
		var record map[string]any
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&record); err != nil {
			http.Error(w, "want a JSON object with a value for each column: "+err.Error(), http.StatusBadRequest)
			return
		}
		prediction, err := m.PredictRecord(record)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(prediction); err != nil {
			log.Print(err)
		}
	})
	return routes
}
