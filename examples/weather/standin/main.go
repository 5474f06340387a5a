// Standin stands in for a weather service, so that the example needs no account
// and no network. Its forecasts are invented, and never change.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

type period struct {
	Celsius    float64 `json:"celsius"`
	RainChance float64 `json:"rain_chance"`
}

var forecasts = map[string][]period{
	"cairo":      {{11.3, 0}, {21.8, 0}, {16.4, 0.05}},
	"oslo":       {{-6.2, 0.1}, {-1.4, 0.2}, {-3.9, 0.3}},
	"são paulo":  {{19.1, 0.2}, {28.7, 0.8}, {22.6, 0.6}},
	"st. john's": {{0.9, 0.5}, {4.2, 0.4}, {2.3, 0.3}},
}

func forecast(key string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		periods, known := forecasts[strings.ToLower(r.FormValue("city"))]
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, "wrong key", http.StatusUnauthorized)
		case !known:
			http.Error(w, "no such city", http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", "application/json")
			if err := json.NewEncoder(w).Encode(periods); err != nil {
				log.Print(err)
			}
		}
	}
}

func main() {
	port := flag.Int("port", 8787, "the port on 127.0.0.1; 0 picks a free one")
	flag.Parse()
	key := os.Getenv("WEATHER_KEY")
	if key == "" {
		log.Fatal("set WEATHER_KEY to the key that requests must bring")
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("serving invented forecasts on", listener.Addr())
	http.Handle("GET /v1/forecast", forecast(key))
	server := http.Server{ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
