package scorers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// ValidatorConfig is the config of [Validator]. URL and Args may have
// placeholders such as {{output.zip}}.
type ValidatorConfig struct {
	Tool   string          `json:"tool"`
	URL    string          `json:"url"`
	Method string          `json:"method"`
	Args   json.RawMessage `json:"args"`
	Field  value.Path      `json:"field"` // of the verdict in the reply; "valid" by default
}

// Validator scores what another tool or a server says of the output. Anything
// but a plain verdict is an error.
func Validator(c Case[ValidatorConfig]) (sdk.Score, error) {
	switch {
	case (c.Config.Tool == "") == (c.Config.URL == ""):
		return sdk.Score{}, errors.New("set one of config.tool and config.url")
	case value.Empty(c.Output):
		return failEmpty()
	case tooLong(c.Output):
		return failTooLong()
	}
	known := template{"output": value.Decode(c.Output), "input": nil}
	if c.Input != nil {
		known["input"] = value.Decode(c.Input)
	}
	s, err := c.Config.ask(known)
	if bad, ok := errors.AsType[unusableOutput](err); ok {
		return failOverLimit(bad.Error()) // or to leave a value out would get past a list of banned ones
	}
	return s, err
}

func (c ValidatorConfig) ask(known template) (s sdk.Score, err error) {
	var args any = known // the label stays here
	if c.Args != nil {
		if args, err = known.fillValue(value.Decode(c.Args)); err != nil {
			return s, err
		}
	}
	if c.Tool == "" {
		return c.askServer(known, args)
	}
	var reply json.RawMessage
	if err := sdk.CallTool(c.Tool, args, &reply); err != nil {
		return s, err
	}
	return c.verdict(reply)
}

// The methods of net/http would link all of it into the module.
const methodGet, methodPost = "GET", "POST"

func (c ValidatorConfig) askServer(known template, args any) (s sdk.Score, err error) {
	request := sdk.Request{Method: methodPost, Headers: map[string]string{"Accept": "application/json"}}
	if request.URL, err = known.fillURL(c.URL); err != nil {
		return s, err
	}
	if c.Args == nil && strings.Contains(c.URL, "{{") {
		request.Method = methodGet
	}
	if request.Method = strings.ToUpper(cmp.Or(c.Method, request.Method)); request.Method != methodGet {
		request.Headers["Content-Type"], request.Body = "application/json", value.Encode(args)
	} else if c.Args != nil || request.URL == c.URL {
		return s, errors.New("a GET has no body: put placeholders such as {{output}} in config.url, and leave out config.args")
	}
	response, err := sdk.HTTP(request)
	if err != nil {
		return s, err
	}
	s, err = c.verdict(response.Body)
	switch status := response.Status; {
	case status/100 == 2:
		return s, err
	case (status == 400 || status == 404 || status == 422) && err == nil && s.Score == 0:
		return s, nil
	}
	return sdk.Score{}, fmt.Errorf("the validator answered with status %d: %s", response.Status, quote(string(response.Body)))
}

func (c ValidatorConfig) verdict(body []byte) (sdk.Score, error) {
	var reply any
	if value.Valid(body) {
		reply = value.Decode(body)
	}
	field := c.Field
	if _, bare := reply.(bool); len(field) == 0 && !bare {
		field = value.Path{{Key: "valid"}}
	}
	said, _ := value.Step{Key: "reason"}.In(reply)
	reason, _ := said.(string)
	reason = value.Clip(reason)
	switch verdict, _ := field.In(reply); verdict := verdict.(type) {
	case bool:
		if verdict {
			return pass()
		}
		return fail(cmp.Or(reason, "the validator refused it"))
	case json.Number:
		if n, ok := value.Number(string(verdict)); ok && 0 <= n && n <= 1 {
			return sdk.Score{Score: n, Reason: reason}, nil
		}
	}
	return sdk.Score{}, fmt.Errorf("the validator's reply has no true, false or score from 0 to 1 at %s: %s", field, quote(string(body)))
}
