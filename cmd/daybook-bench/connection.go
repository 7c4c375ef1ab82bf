package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
)

// followPause is the wait between a 202 and the same request again.
const followPause = 100 * time.Millisecond

var errNotFinal = errors.New("the operation is not final yet")

// request is one call. With a key it is a POST, and otherwise a GET.
type request struct{ path, key, body string }

// refusal is an answer that is not a success.
type refusal struct {
	path, body string
	status     int
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%s answered %d: %.300s", r.path, r.status, r.body)
}

// connection speaks HTTP by hand. The load shares its cores with what it
// measures, and net/http's client would take as much of them as the server does.
type connection struct {
	net.Conn
	apiKey string
	reader *bufio.Reader
	out    []byte
	body   bytes.Buffer
}

func dial(ctx context.Context, address, apiKey string) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, apiKey: apiKey, reader: bufio.NewReader(conn)}, nil
}

// connect lends a connection for a few calls.
func connect(ctx context.Context, address, apiKey string, use func(*connection) error) error {
	c, err := dial(ctx, address, apiKey)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return use(c)
}

// finish follows a 202 to its end. The connection's deadline bounds that.
func (c *connection) finish(r request) error {
	for {
		if _, err := c.send(r); !errors.Is(err, errNotFinal) {
			return err
		}
		time.Sleep(followPause)
	}
}

// send returns the body of a success, which is good until the next call.
func (c *connection) send(r request) ([]byte, error) {
	if r.key == "" {
		c.out = fmt.Appendf(c.out[:0], "GET %s HTTP/1.1\r\nHost: ledger\r\nAuthorization: Bearer %s\r\n\r\n", r.path, c.apiKey)
	} else {
		c.out = fmt.Appendf(c.out[:0], "POST %s HTTP/1.1\r\nHost: ledger\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", r.path, c.apiKey, r.key, len(r.body), r.body)
	}
	if _, err := c.Write(c.out); err != nil {
		return nil, err
	}
	switch status, err := c.receive(); {
	case err != nil:
		return nil, fmt.Errorf("read the answer of %s: %w", r.path, err)
	case status == http.StatusAccepted:
		return nil, errNotFinal
	case status >= http.StatusMultipleChoices:
		return nil, &refusal{path: r.path, status: status, body: c.body.String()}
	}
	return c.body.Bytes(), nil
}

// decode sends a request, and reads the JSON of its answer.
func decode[T any](c *connection, r request, into *T) error {
	body, err := c.send(r)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (c *connection) receive() (status int, err error) {
	line, err := c.reader.ReadSlice('\n')
	if err != nil {
		return 0, err
	}
	_, line, _ = bytes.Cut(line, []byte(" "))
	if status, err = strconv.Atoi(string(line[:min(3, len(line))])); err != nil {
		return 0, err
	}
	length, chunked, err := c.readHeader()
	if err != nil {
		return 0, err
	}
	c.body.Reset()
	if !chunked {
		_, err = io.CopyN(&c.body, c.reader, length)
	} else if _, err = c.body.ReadFrom(httputil.NewChunkedReader(c.reader)); err == nil {
		_, _, err = c.readHeader() // the trailer
	}
	return status, err
}

// readHeader keeps only what tells where the body ends, spelt as Go's servers spell it.
func (c *connection) readHeader() (length int64, chunked bool, err error) {
	for {
		line, err := c.reader.ReadSlice('\n')
		if line = bytes.TrimSpace(line); err != nil || len(line) == 0 {
			return length, chunked, err
		}
		chunked = chunked || string(line) == "Transfer-Encoding: chunked"
		if digits, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			if length, err = strconv.ParseInt(string(digits), 10, 64); err != nil {
				return 0, false, err
			}
		}
	}
}
