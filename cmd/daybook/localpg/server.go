package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

const pidFile = "postmaster.pid"

var (
	errExited  = errors.New("PostgreSQL exited while starting")
	errLingers = errors.New("a PostgreSQL process is still running")
	errHidden  = errors.New("another process is using it, but its socket is not in this process's /tmp")
)

// server is the PostgreSQL of one home, whichever process started it.
// Its methods must be called under controlLock.
type server struct {
	home    home
	account account
	log     logFile
}

func newServer(dir string) (*server, error) {
	h, err := makeHome(dir)
	if err != nil {
		return nil, err
	}
	as, err := accountFor(h)
	if err != nil {
		return nil, err
	}
	return &server{home: h, account: as, log: logFile(h.path(logName))}, nil
}

// alive reports whether any PostgreSQL process of this home exists. Unlike a
// process ID, the lock is not fooled by a zombie or by a number used again.
func (s *server) alive() (bool, error) { return isLocked(s.home.path(aliveLock)) }

// checkJoinable keeps a newcomer with a /tmp of its own, as in a container or
// under systemd's PrivateTmp, from restarting a server that others can reach.
func (s *server) checkJoinable() error {
	if at, ok := rememberedSocket(s.home); ok && at.isPrivateTo(s.account) {
		return nil
	}
	inUse, usersErr := isLocked(s.home.path(usersLock))
	alive, aliveErr := s.alive()
	if inUse && alive {
		return errHidden
	}
	return errors.Join(usersErr, aliveErr)
}

// ensureRunning returns the socket of a server that accepts connections. What
// it finds alive may be starting, stopping, or only the orphans of a killed
// server, so it waits until that either answers or is gone.
func (s *server) ensureRunning(ctx context.Context) (socket, error) {
	if err := errors.Join(s.log.trim(), s.stopIfUnreachable(ctx)); err != nil {
		return "", err
	}
	started := false
	err := poll(ctx, func(ctx context.Context) error {
		switch alive, err := s.alive(); {
		case err != nil:
			return err
		case alive:
			return s.ping(ctx)
		case started:
			return s.log.explain(errExited)
		}
		started = true
		if err := s.start(ctx); err != nil {
			return err
		}
		return s.ping(ctx)
	})
	at, _ := rememberedSocket(s.home)
	return at, err
}

// stopIfUnreachable stops a server whose socket has been removed from under it,
// as by a cleaner of /tmp.
func (s *server) stopIfUnreachable(ctx context.Context) error {
	if at, ok := rememberedSocket(s.home); ok && at.isUsableBy(s.account) {
		return nil
	}
	return s.stop(ctx)
}

func (s *server) ping(ctx context.Context) error {
	at, ok := rememberedSocket(s.home)
	if !ok {
		return notYet{errLingers}
	}
	return at.ping(ctx)
}

// start must be called only when nothing is alive, which proves the lock files
// of the last server stale.
func (s *server) start(ctx context.Context) error {
	bin, err := s.prepareData(ctx)
	if err != nil {
		return err
	}
	if err := removeIfPresent(s.home.path(dataDir, pidFile)); err != nil {
		return err
	}
	at, err := claimSocket(s.home, s.account)
	if err != nil {
		return err
	}
	cmd := s.account.command(context.WithoutCancel(ctx), bin.postgres(), serverArgs(at)...)
	if err := s.launch(cmd, dataDir); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only reaps: aliveLock tells when it has ended
	return nil
}

// stop asks for a fast shutdown, which ends sessions and writes a checkpoint,
// and waits for the last process to go.
func (s *server) stop(ctx context.Context) error {
	asked := false
	err := poll(ctx, func(ctx context.Context) error {
		if alive, err := s.alive(); err != nil || !alive {
			return err
		}
		asked = asked || s.interrupt(ctx)
		return notYet{errLingers}
	})
	if err != nil {
		return s.log.explain(err)
	}
	return releaseSocket(s.home, s.account)
}

// interrupt reports whether it could signal the postmaster. The ID of a killed
// one may be a stranger's by now, and its orphans leave by themselves.
func (s *server) interrupt(ctx context.Context) bool {
	if at, ok := rememberedSocket(s.home); ok && at.abandoned(ctx) {
		return false
	}
	pid, err := s.postmaster()
	return err == nil && syscall.Kill(pid, syscall.SIGINT) == nil
}

func (s *server) postmaster() (int, error) {
	text, err := os.ReadFile(s.home.path(dataDir, pidFile))
	if err != nil {
		return 0, err
	}
	line, _, whole := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil || !whole || pid <= 1 {
		return 0, fmt.Errorf("%s names no postmaster", pidFile)
	}
	return pid, nil
}
