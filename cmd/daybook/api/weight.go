package api

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"daybook/queries"
)

// A request is weighed by the memory that it is likely to hold until its answer has been taken.
const (
	// requestWeight is for its stacks, buffers and headers.
	requestWeight = 48 << 10
	// bodyWeight is for each byte of its body, which is also held decoded, as an event and in the answer.
	bodyWeight = 4
	// itemWeight is for each result of a batch.
	itemWeight = queries.ItemBytes
)

var errNoRoom = newProblem(http.StatusServiceUnavailable, codeOverloaded, "this node has no room for more of these requests just now")

// weigh leaves out the body, which counts as it arrives, so that a mere promise of one takes no room.
func weigh(r *http.Request, route route) int64 {
	if route.method != http.MethodGet || route.role == public || strings.HasSuffix(route.path, "}") {
		return requestWeight
	}
	query := r.URL.Query()
	limit, _ := strconv.Atoi(query.Get("limit")) // the route refuses a bad one
	switch {
	case route.path == "/v1/balances" && query.Get("account") != "": // a short row for each currency
		return requestWeight
	case route.path == "/v1/audit/export" || route.path == "/v1/reports/journal" || wantsCSV(r):
		limit = queries.MaxLimit
	}
	return requestWeight + int64(queries.Page{Limit: limit}.MaxBytes())
}

// claim is the room that one request holds. It stands in for the request's body, and grows as that is read.
type claim[Owner comparable] struct {
	io.ReadCloser
	room    *room[Owner]
	owner   Owner
	perByte int64
	weight  int64
}

func (r *room[Owner]) claim(owner Owner, body io.ReadCloser, perByte int64) *claim[Owner] {
	return &claim[Owner]{ReadCloser: body, room: r, owner: owner, perByte: perByte}
}

func (c *claim[Owner]) release() { c.room.give(c.owner, c.weight) }

func (c *claim[Owner]) grow(weight int64) error {
	if !c.room.take(c.owner, weight) {
		return errNoRoom
	}
	c.weight += weight
	return nil
}

func (c *claim[Owner]) Read(into []byte) (int, error) {
	n, err := c.ReadCloser.Read(into)
	if n > 0 && c.grow(int64(n)*c.perByte) != nil {
		return 0, errNoRoom
	}
	return n, err
}

// host runs work if there is room for the request, and holds that room until it is done.
func (r *room[Owner]) host(owner Owner, request *http.Request, route route, work func() error) error {
	c := r.claim(owner, request.Body, bodyWeight)
	if err := c.grow(weigh(request, route)); err != nil {
		return err
	}
	defer c.release()
	if route.path != importPath { // a file goes to disk
		request.Body = c
	}
	return work()
}
