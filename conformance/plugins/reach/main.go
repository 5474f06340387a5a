// Reach is the Go plugin that uses every capability, through the SDK. Its input
// is a list of things to do, and its output what came of each.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/airlock/airlock/sdk"
)

type request struct {
	Do [][3]string `json:"do"` // a verb, and up to two operands
}

func init() { sdk.Tool(reach) }

func main() {}

func reach(r request) (map[string][]string, error) {
	var results []string
	for _, action := range r.Do {
		if action[0] == "fail" {
			return nil, fmt.Errorf("failed after %q", results)
		}
		result, err := do(action[0], action[1], action[2])
		if errors.Is(err, sdk.ErrDenied) || errors.Is(err, os.ErrPermission) {
			result = "denied"
		} else if err != nil {
			result = "error: " + err.Error()
		}
		results = append(results, result)
	}
	return map[string][]string{"results": results}, nil
}

func do(verb, what, with string) (string, error) {
	switch verb {
	case "read":
		data, err := os.ReadFile(what)
		return string(data), err
	case "write":
		return "", os.WriteFile(what, []byte(with), 0o666)
	case "config":
		value, _ := sdk.Config(what)
		return value, nil
	case "log":
		sdk.Log(what)
		return "", nil
	case "step":
		return "", sdk.Step(what, with)
	case "set":
		return "", sdk.SetState(what, []byte(with))
	case "count":
		return count(what)
	case "complete":
		return sdk.Complete(sdk.Prompt{Model: what, System: "be brief", Messages: []sdk.Message{{Role: "user", Content: with}}, MaxTokens: 9, Temperature: new(0.0)})
	case "embed":
		vectors, err := sdk.Embed(what, with)
		return fmt.Sprint(vectors), err
	case "call":
		var result json.RawMessage
		err := sdk.CallTool(what, json.RawMessage(with), &result)
		return string(result), err
	}
	response, err := sdk.HTTP(sdk.Request{Method: verb, URL: what, Body: []byte(with)})
	return fmt.Sprintf("%d %s", response.Status, response.Body), err
}

func count(key string) (string, error) {
	old, err := sdk.GetState(key)
	if err != nil {
		return "", err
	}
	n, _ := strconv.Atoi(string(old)) // no value is zero
	next := strconv.Itoa(n + 1)
	return next, sdk.SetState(key, []byte(next))
}
