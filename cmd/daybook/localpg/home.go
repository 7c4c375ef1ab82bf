package localpg

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// What a home holds.
const (
	dataDir    = "data"     // PostgreSQL's data directory; complete if it exists
	newDataDir = "data.new" // the same while initdb is filling it
	logName    = "postgres.log"
	socketNote = "socket" // the path of the socket's folder

	controlLock = "control.lock" // exclusive, while inspecting, starting or stopping
	usersLock   = "users.lock"   // shared, by every open Cluster
	aliveLock   = "alive.lock"   // inherited by every PostgreSQL process
)

// home is the absolute path of the folder that this package keeps.
type home string

func makeHome(dir string) (home, error) {
	path, err := filepath.Abs(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", err
	}
	return home(path), os.MkdirAll(path, 0o700)
}

func (h home) path(names ...string) string {
	return filepath.Join(string(h), filepath.Join(names...))
}

// sync makes the home's entries durable, and its own entry in its parent.
func (h home) sync() error {
	return errors.Join(syncDir(h.path()), syncDir(h.path("..")))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
