// Package localpg runs a private PostgreSQL from the system's own programs.
//
// Any number of processes may have one folder open at once. Whoever finds
// PostgreSQL not running starts it, and the last to close stops it. They agree
// through file locks alone, which the kernel releases however their holder
// dies, so no crash leaves anything to clean up by hand.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"daybook/eventstore/routine"
)

const (
	// patience bounds a start or a stop. Either may have gigabytes to write.
	patience      = 10 * time.Minute
	watchInterval = 250 * time.Millisecond
	retryInterval = 2 * time.Second
)

// Cluster is one user's hold on the PostgreSQL of a data directory.
// It is safe for concurrent use.
type Cluster struct {
	server *server
	socket socket
	hold   *lock // shared lock on usersLock

	open      context.Context // done once Close has begun
	endOpen   context.CancelFunc
	closeOnce sync.Once
	closeErr  error
}

// Open returns once the PostgreSQL kept in dir/postgres accepts connections,
// having created, started or adopted it. The context bounds only the opening.
func Open(ctx context.Context, dir string) (*Cluster, error) {
	c, err := open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("open the private PostgreSQL in %s: %w", dir, err)
	}
	return c, nil
}

func open(ctx context.Context, dir string) (*Cluster, error) {
	srv, err := newServer(dir)
	if err != nil {
		return nil, err
	}
	control, err := awaitLock(ctx, srv.home.path(controlLock), exclusive)
	if err != nil {
		return nil, err
	}
	defer control.release()

	if err := srv.checkJoinable(); err != nil {
		return nil, err
	}
	c := &Cluster{server: srv}
	if c.hold, err = awaitLock(ctx, srv.home.path(usersLock), shared); err != nil {
		return nil, err
	}
	if c.socket, err = srv.ensureRunning(ctx); err != nil {
		return nil, errors.Join(err, c.leave(context.WithoutCancel(ctx)))
	}
	c.open, c.endOpen = context.WithCancel(context.Background())
	return c, nil
}

// URL is the address of the database "daybook", in a form that both pgx and
// psql take. It holds no secret: the socket's folder is what keeps others out.
func (c *Cluster) URL() string { return c.socket.url() }

// Watch starts PostgreSQL again whenever it has died, and keeps its log small.
// It returns when the context ends or the cluster is closed.
func (c *Cluster) Watch(ctx context.Context, log *slog.Logger) {
	// Descending from c.open means that nothing can be started after Close.
	watching, cancel := context.WithCancel(c.open)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	for pause := watchInterval; routine.Rest(watching, pause); {
		pause = watchInterval
		if err := c.tend(watching, log); err != nil && watching.Err() == nil {
			log.ErrorContext(ctx, "the private PostgreSQL needs attention", "error", err)
			pause = retryInterval
		}
	}
}

func (c *Cluster) tend(ctx context.Context, log *slog.Logger) error {
	control, err := awaitLock(ctx, c.server.home.path(controlLock), exclusive)
	if err != nil {
		return err
	}
	defer control.release()

	alive, err := c.server.alive()
	if err != nil {
		return err
	}
	if alive && c.socket.isUsableBy(c.server.account) {
		return c.server.log.trim()
	}
	return c.revive(ctx, log)
}

func (c *Cluster) revive(ctx context.Context, log *slog.Logger) error {
	if _, err := os.Stat(c.server.home.path(dataDir)); err != nil {
		return err // an empty cluster is no substitute
	}
	log.WarnContext(ctx, "the private PostgreSQL is down; starting it again")
	now, err := c.server.ensureRunning(ctx)
	if err != nil {
		return err
	}
	if now != c.socket {
		return fmt.Errorf("its socket had to move from %s to %s: restart Daybook", c.socket, now)
	}
	log.InfoContext(ctx, "the private PostgreSQL is running again")
	return nil
}

// Close gives up this hold, and stops PostgreSQL if there is no other.
// Later calls return the first one's result.
func (c *Cluster) Close() error {
	c.closeOnce.Do(func() {
		c.endOpen()
		if err := c.close(context.Background()); err != nil {
			c.closeErr = fmt.Errorf("close the private PostgreSQL: %w", err)
		}
	})
	return c.closeErr
}

func (c *Cluster) close(ctx context.Context) error {
	control, err := awaitLock(ctx, c.server.home.path(controlLock), exclusive)
	if err != nil {
		c.hold.release()
		return err
	}
	defer control.release()
	return c.leave(ctx)
}

// leave must be called under controlLock, so that nobody joins meanwhile.
func (c *Cluster) leave(ctx context.Context) error {
	c.hold.release()
	others, err := isLocked(c.server.home.path(usersLock))
	if err != nil || others {
		return err
	}
	return c.server.stop(ctx)
}
