package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// cannotConnectNow is the SQLSTATE of a server that is starting or stopping.
const cannotConnectNow = "57P03"

// socket is the folder of PostgreSQL's socket. A socket's path is limited to
// about 100 bytes, so the folder is in /tmp: not in the home, nor in $TMPDIR.
type socket string

func (s socket) file() string     { return filepath.Join(string(s), ".s.PGSQL."+port) }
func (s socket) lockFile() string { return s.file() + ".lock" }

func (s socket) url() string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable", role, database, s, port)
}

func (s socket) isUsableBy(a account) bool {
	_, err := os.Lstat(s.file())
	return err == nil && s.isPrivateTo(a)
}

func (s socket) isPrivateTo(a account) bool {
	info, err := os.Lstat(string(s))
	return err == nil && info.IsDir() && info.Mode().Perm() == 0o700 && ownerOf(info).uid == a.uid
}

// ping succeeds once the server is ready, even if it then turns us away: why
// it does is for the caller's own connection to report.
func (s socket) ping(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, s.url())
	if err == nil {
		return conn.Close(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
		return nil
	}
	if _, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		return fmt.Errorf("check the PG* environment variables: %w", err)
	}
	return notYet{err}
}

// abandoned reports a socket file whose postmaster has been killed.
func (s socket) abandoned(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", s.file())
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// clear removes what a dead server has left.
func (s socket) clear() error {
	return errors.Join(removeIfPresent(s.file()), removeIfPresent(s.lockFile()))
}

// socketPrefix ties a folder's name to the home's inode, so that a copy of the
// home, which remembers the same folder, does not take over the original's.
func socketPrefix(h home) (string, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(h.path(), &stat); err != nil {
		return "", fmt.Errorf("stat %s: %w", h, err)
	}
	return fmt.Sprintf("/tmp/daybook-%x-%x-", stat.Dev, stat.Ino), nil
}

// rememberedSocket is the folder that the home last used, if it has one.
func rememberedSocket(h home) (socket, bool) {
	prefix, prefixErr := socketPrefix(h)
	note, noteErr := os.ReadFile(h.path(socketNote))
	suffix, ok := strings.CutPrefix(strings.TrimSpace(string(note)), prefix)
	return socket(prefix + suffix), ok && prefixErr == nil && noteErr == nil && !strings.Contains(suffix, "/")
}

// claimSocket returns an empty private folder. It keeps the remembered path, to
// which other processes may be reconnecting, unless somebody else has taken it.
func claimSocket(h home, a account) (socket, error) {
	if s, ok := rememberedSocket(h); ok {
		if s.isPrivateTo(a) {
			return s, s.clear()
		}
		if err := a.mkdir(string(s)); !errors.Is(err, fs.ErrExist) {
			return s, err
		}
	}
	prefix, err := socketPrefix(h)
	if err != nil {
		return "", err
	}
	path := prefix + strings.ToLower(rand.Text()[:10])
	if err := os.WriteFile(h.path(socketNote), []byte(path+"\n"), 0o600); err != nil {
		return "", err
	}
	return socket(path), a.mkdir(path)
}

// releaseSocket removes the folder of a server that has stopped.
func releaseSocket(h home, a account) error {
	s, ok := rememberedSocket(h)
	if !ok || !s.isPrivateTo(a) {
		return nil
	}
	return errors.Join(s.clear(), removeIfPresent(string(s)))
}
