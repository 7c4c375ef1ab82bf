package api

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"regexp"
)

// RequestIDHeader names a request in its answer, and may name it in the request already.
const RequestIDHeader = "X-Request-Id"

// requestID is how an answer is found in the log. It grants nothing, so it need not be unguessable.
type requestID string

var (
	plainID = regexp.MustCompile(`^[\w.:=-]{1,64}$`)
	// cardLike keeps what may be a card number from being echoed and logged.
	cardLike = regexp.MustCompile(`^(\d-?){15,16}$`)
)

type requestIDKey struct{}

// NameRequest puts a request's ID in the answer's header, and returns it. It passes
// over a client's ID that is long or odd, since that is no reason to refuse a payment.
func NameRequest(w http.ResponseWriter, r *http.Request) string {
	id := r.Header.Get(RequestIDHeader)
	if !plainID.MatchString(id) || cardLike.MatchString(id) {
		id = newRequestID()
	}
	w.Header().Set(RequestIDHeader, id)
	return id
}

// identify names the request, in its context too.
func identify(w http.ResponseWriter, r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), requestIDKey{}, requestID(NameRequest(w, r))))
}

func newRequestID() string {
	var random [8]byte
	binary.BigEndian.PutUint64(random[:], rand.Uint64())
	return string(hex.AppendEncode(append(make([]byte, 0, 20), "req_"...), random[:]))
}

func requestIDOf(ctx context.Context) requestID {
	id, _ := ctx.Value(requestIDKey{}).(requestID)
	return id
}
