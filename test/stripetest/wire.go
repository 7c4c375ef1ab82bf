package stripetest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// An endpoint runs with the account locked.
type endpoint func(call) reply

// call is a request's parameters, and the ID in its path.
type call struct {
	url.Values
	id string
}

func (c call) number(name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(c.Get(name), 10, 64); err == nil {
		return n
	}
	return otherwise
}

func (c call) expands(field string) bool { return c.Get("expand[0]") == field }

func (c call) metadata() map[string]string {
	metadata := map[string]string{}
	for name := range c.Values {
		if key, ok := strings.CutPrefix(name, "metadata["); ok {
			metadata[strings.TrimSuffix(key, "]")] = c.Get(name)
		}
	}
	return metadata
}

type object = map[string]any

// reply is an answer as it was when it was made. The zero reply breaks the connection.
type reply struct {
	status   int
	body     []byte
	replayed bool
}

func (r reply) write(w http.ResponseWriter) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if r.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // the client may have gone
}

func encode(value object) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return body
}

func success(value object) reply { return reply{status: http.StatusOK, body: encode(value)} }

func failure(status int, problem object) reply {
	return reply{status: status, body: encode(object{"error": problem})}
}

func refusal(status int, code, message string) reply {
	return failure(status, object{"type": "invalid_request_error", "code": code, "message": message})
}

func invalid(code, message string) reply { return refusal(http.StatusBadRequest, code, message) }

func missing(id string) reply {
	return refusal(http.StatusNotFound, "resource_missing", "No such object: '"+id+"'")
}

func serverError() reply {
	return failure(http.StatusInternalServerError, object{"type": "api_error", "message": "Something went wrong."})
}
