// Standin speaks OpenAI's chat completions, so that the example needs no account
// and no model. No model is behind it: it sorts tickets by the rules of sort, and
// plays the proposer from prepared replies.
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

var hint = regexp.MustCompile(`(?m)^- (\w+): (.+)$`)

// sort reads the system prompt's lines of the form "- NAME: phrase, phrase". The
// first whose phrase is in the ticket names the queue, except that "urgent" makes
// the ticket so. With no such line it invents a queue, until it is corrected.
func sort(system, ticket string, corrected bool) string {
	var names []string
	for _, line := range hint.FindAllStringSubmatch(system, -1) {
		if slices.ContainsFunc(strings.Split(line[2], ","), func(phrase string) bool {
			return strings.Contains(strings.ToLower(ticket), strings.ToLower(strings.TrimSpace(phrase)))
		}) {
			names = append(names, line[1])
		}
	}
	queue := "general"
	if i := slices.IndexFunc(names, func(name string) bool { return name != "urgent" }); i >= 0 {
		queue = names[i]
	} else if corrected {
		queue = "other"
	}
	return fmt.Sprintf("Here you are:\n```json\n{\"queue\": %q, \"urgent\": %t}\n```", queue, slices.Contains(names, "urgent"))
}

var (
	//go:embed replies
	replies  embed.FS
	proposed atomic.Int64
)

// propose gives the prepared replies in turn, whatever it is asked, and then starts again.
func propose() string {
	files, _ := replies.ReadDir("replies") // reading embedded files cannot fail
	text, _ := replies.ReadFile("replies/" + files[int(proposed.Add(1)-1)%len(files)].Name())
	return string(text)
}

func complete(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []message
	}
	var text string
	switch err := json.NewDecoder(r.Body).Decode(&request); {
	case err == nil && request.Model == "scripted-proposer":
		text = propose()
	case err == nil && request.Model == "scripted-sorter" && len(request.Messages) >= 2:
		text = sort(request.Messages[0].Content, request.Messages[1].Content, len(request.Messages) > 2)
	default:
		http.Error(w, "ask scripted-proposer, or give scripted-sorter a system prompt and a ticket", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"message": message{"assistant", text}, "finish_reason": "stop"}},
		"usage":   map[string]int{"prompt_tokens": int(r.ContentLength) / 4, "completion_tokens": len(text) / 4},
	}); err != nil {
		log.Print(err)
	}
}

func main() {
	port := flag.Int("port", 8788, "the port on 127.0.0.1; 0 picks a free one")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("serving scripted replies on", listener.Addr())
	http.HandleFunc("POST /v1/chat/completions", complete)
	server := http.Server{ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
