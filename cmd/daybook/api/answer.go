package api

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func writeJSON[T any](w http.ResponseWriter, status int, body *T) {
	writeAs(w, "application/json", status, body)
}

// answerOptions tolerates invalid UTF-8 because a problem may name a field that the client misspelt so.
var answerOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func writeAs[T any](w http.ResponseWriter, contentType string, status int, body *T) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// These fail only if the client has gone, and then there is nobody to tell.
	_ = json.MarshalWrite(w, body, answerOptions)
	_, _ = w.Write([]byte{'\n'})
}
