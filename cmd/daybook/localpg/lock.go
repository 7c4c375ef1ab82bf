package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
)

type lockMode int

const (
	shared    lockMode = syscall.LOCK_SH
	exclusive lockMode = syscall.LOCK_EX
)

var errLocked = errors.New("locked by another process")

// lock is a held flock. It belongs to the open file, not to the process, so two
// locks in one process exclude each other and a child can inherit one.
type lock struct{ file *os.File }

func tryLock(path string, mode lockMode) (*lock, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), int(mode)|syscall.LOCK_NB); err == nil {
		return &lock{file}, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = errLocked
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// awaitLock polls, because a blocked flock cannot be cancelled.
func awaitLock(ctx context.Context, path string, mode lockMode) (*lock, error) {
	var held *lock
	err := poll(ctx, func(context.Context) (err error) {
		if held, err = tryLock(path, mode); errors.Is(err, errLocked) {
			return notYet{err}
		}
		return err
	})
	return held, err
}

// isLocked takes the lock for an instant, so callers must hold controlLock or
// they would see each other.
func isLocked(path string) (bool, error) {
	held, err := tryLock(path, exclusive)
	if errors.Is(err, errLocked) {
		return true, nil
	}
	if err == nil {
		held.release()
	}
	return false, err
}

// release unlocks before closing: a child that some other goroutine has just
// forked shares the open file until it execs.
func (l *lock) release() {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	_ = l.file.Close()
}

// bequeath leaves the lock to the processes that have inherited it.
func (l *lock) bequeath() { _ = l.file.Close() }
