package esdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	maxClients     = 64
	maxRedirects   = 2
	defaultTimeout = 10 * time.Second
)

var (
	errClosed  = errors.New("the store is closed")
	errNotSent = errors.New("the request was not sent")
)

// pool lends each client to one request at a time, and throws it away once it fails.
//
// A client cannot be shared safely. When it fails to find a server it closes for good;
// callers queued behind that search hang, whatever their contexts say; closing the client
// then panics them; and each new search leaks the old connection. None of this can
// happen to a client that has one caller and never searches twice.
type pool struct {
	timeout time.Duration
	// lent holds a token for each client in use.
	lent chan struct{}
	// open ends when the pool is closed.
	open context.Context
	shut context.CancelFunc

	mu     sync.Mutex
	config driver.Configuration
	idle   []*driver.Client
}

func newPool(config *driver.Configuration) *pool {
	p := &pool{timeout: defaultTimeout, lent: make(chan struct{}, maxClients), config: *config}
	if config.DefaultDeadline != nil {
		p.timeout = *config.DefaultDeadline
	}
	p.open, p.shut = context.WithCancel(context.Background())
	return p
}

// request is one exchange with the server. It may outlive its caller, so it shares nothing with it.
type request[T any] func(context.Context, *driver.Client) (T, error)

// call sends a request to the leader, within the pool's timeout. The client
// would set no deadline on a read, and never transmits its own leader header.
func call[T any](ctx context.Context, p *pool, send request[T]) (T, error) {
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(ctx, "requires-leader", "true"), p.timeout)
	defer cancel()
	defer context.AfterFunc(p.open, cancel)()

	for redirects := 0; ; redirects++ {
		answer, err := attempt(ctx, p, send)
		if p.open.Err() != nil && err != nil {
			return answer, fmt.Errorf("%w: %w", errClosed, err)
		}
		if codeOf(err) != driver.ErrorCodeNotLeader || redirects == maxRedirects {
			return answer, err
		}
	}
}

// attempt leaves the request to a goroutine, because a client that is connecting ignores its context.
func attempt[T any](ctx context.Context, p *pool, send request[T]) (none T, _ error) {
	client, err := p.borrow(ctx)
	if err != nil {
		return none, fmt.Errorf("%w: %w", errNotSent, err)
	}
	var answer T
	done := make(chan error, 1)
	go func() {
		err := withoutPanic(func() (err error) { answer, err = send(ctx, client); return err })
		p.giveBack(client, err)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// withoutPanic is needed because the client panics at a message that it does not expect.
func withoutPanic(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the EventStoreDB client panicked: %v", cause)
		}
	}()
	return run()
}

func (p *pool) borrow(ctx context.Context) (*driver.Client, error) {
	select {
	case p.lent <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	client, err := p.take(ctx)
	if client == nil && err == nil {
		client, err = p.connect(ctx)
	}
	if err != nil {
		<-p.lent
	}
	return client, err
}

// take prefers the client used last, so that a quiet node needs few connections. It returns nil if none is idle.
func (p *pool) take(ctx context.Context) (*driver.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch last := len(p.idle) - 1; {
	case p.open.Err() != nil:
		return nil, p.open.Err()
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case last < 0:
		return nil, nil
	default:
		client := p.idle[last]
		p.idle = p.idle[:last]
		return client, nil
	}
}

func (p *pool) connect(ctx context.Context) (*driver.Client, error) {
	p.mu.Lock()
	config := p.config
	p.mu.Unlock()
	if err := cmp.Or(requireLeader(ctx, &config), ctx.Err()); err != nil {
		return nil, err
	}
	return driver.NewClient(&config)
}

// giveBack keeps a client unless the error of its request casts doubt on its connection.
func (p *pool) giveBack(client *driver.Client, err error) {
	defer func() { <-p.lent }()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch code := codeOf(err); {
	case p.open.Err() != nil:
	case err == nil, code == driver.ErrorCodeWrongExpectedVersion, status.Code(err) == codes.Canceled:
		p.idle = append(p.idle, client)
		return
	case code == driver.ErrorCodeNotLeader:
		// A lone address has turned out to be part of a cluster, so ask it for gossip from now on.
		p.config.DnsDiscover = len(p.config.GossipSeeds) == 0
		p.dropIdle()
	case status.Code(err) == codes.Unavailable:
		p.dropIdle()
	}
	_ = client.Close()
}

func (p *pool) dropIdle() {
	for _, client := range p.idle {
		_ = client.Close()
	}
	p.idle = nil
}

// close cancels the requests under way, each of which then closes its own client.
func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shut()
	p.dropIdle()
}

// codeOf stands in for the client's FromError, which does not look into wrapped errors.
func codeOf(err error) driver.ErrorCode {
	if coded, ok := errors.AsType[*driver.Error](err); ok {
		return coded.Code()
	}
	return driver.ErrorCodeUnknown
}
