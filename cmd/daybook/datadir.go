package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// dataDir is the folder of what a node keeps for itself. Only its owner can read the files.
type dataDir string

const (
	secretFile        = "secret"
	newSecretFile     = "secret.new"
	demoKeyFile       = "demo.key"
	natsURLFile       = "nats.url"
	natsPasswordFile  = "nats.password"
	databaseURLFile   = "database.url"
	sandboxURLFile    = "sandbox.url"
	sandboxSecretFile = "sandbox.secret"
	sandboxStateFile  = "sandbox.jsonl"
	postgresFolder    = "postgres"
	natsFolder        = "nats"
	serveLockFile     = "serve.lock"
	rotateLockFile    = "rotate.lock"
)

func (d dataDir) path(name string) string { return filepath.Join(string(d), name) }

// claim makes this process the folder's one server.
func (d dataDir) claim() (release func(), err error) {
	return d.lock(serveLockFile, fmt.Errorf("another server is already running on %s; stop it, or give this one its own --data-dir", d))
}

// lock fails with taken if another process has the lock. The kernel releases it however the process dies.
func (d dataDir) lock(name string, taken error) (release func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("make the data directory: %w", err)
	}
	lock, err := os.OpenFile(d.path(name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, taken
		}
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

func (d dataDir) read(name string) (string, error) {
	content, err := os.ReadFile(d.path(name))
	return strings.TrimSpace(string(content)), err
}

func (d dataDir) replace(name, line string) error { return d.write(name, line, os.Rename) }

// readOrCreate gives every process the same line, even those that race to create it.
func (d dataDir) readOrCreate(name, line string) (string, error) {
	if err := d.write(name, line, os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return d.read(name)
}

// write lets a file take its name only once it is whole and on disk.
func (d dataDir) write(name, line string, place func(from, to string) error) error {
	draft, err := os.CreateTemp(string(d), "."+name)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(line + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := place(draft.Name(), d.path(name)); err != nil {
		return err
	}
	folder, err := os.Open(string(d))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
