package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore/vault"
)

// The secrets have no flags, since anyone on the machine can read a command line.
const (
	secretVariable    = "DAYBOOK_SECRET"
	newSecretVariable = "DAYBOOK_NEW_SECRET"
)

func drawSecret() string { return rand.Text() + rand.Text() }

// keepsSecret reports whether the secret is the data directory's file, and not the variable.
func (f storageFlags) keepsSecret() bool {
	return f.DatabaseURL == "" && os.Getenv(secretVariable) == ""
}

func (f storageFlags) openVault(ctx context.Context, pool *pgxpool.Pool) (*vault.Vault, error) {
	secret, spare, err := f.secrets()
	if err != nil {
		return nil, err
	}
	v, err := vault.Open(ctx, pool, secret, spare)
	return v, f.nameSecret(err)
}

func (f storageFlags) secrets() (secret string, spare vault.Spare, err error) {
	next := os.Getenv(newSecretVariable)
	switch err := vault.CheckSecret(next); {
	case next != "" && f.keepsSecret():
		return "", nil, fmt.Errorf("%s needs %s; without both, the secret is the file %s", newSecretVariable, secretVariable, f.DataDir.path(secretFile))
	case next != "" && err != nil:
		return "", nil, fmt.Errorf("%s %w", newSecretVariable, err)
	case !f.keepsSecret():
		return os.Getenv(secretVariable), func() string { return next }, nil
	}
	secret, err = f.DataDir.readOrCreate(secretFile, drawSecret())
	return secret, f.DataDir.latestSecret, err
}

// latestSecret lets a running server follow a rotation. The new file goes only once the other holds its secret.
func (d dataDir) latestSecret() string {
	secret, err := d.read(newSecretFile)
	if err != nil {
		secret, _ = d.read(secretFile) // what cannot be read opens nothing
	}
	return secret
}

// nameSecret says where a secret that the vault has refused came from.
func (f storageFlags) nameSecret(err error) error {
	switch file := f.DataDir.path(secretFile); {
	case !errors.Is(err, vault.ErrWrongSecret) && !errors.Is(err, vault.ErrShortSecret) && !errors.Is(err, vault.ErrHalfRotated):
		return err
	case f.keepsSecret():
		return fmt.Errorf("%s is not the secret that seals this ledger; restore that file, or set %s if the ledger was made with it", file, secretVariable)
	case f.DatabaseURL == "":
		return fmt.Errorf("%s %w; unset it to use the file %s", secretVariable, err, file)
	default:
		return fmt.Errorf("%s %w", secretVariable, err)
	}
}

type rotateSecretCommand struct{}

func (rotateSecretCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	next := os.Getenv(newSecretVariable)
	if !flags.keepsSecret() && (next == "" || next == os.Getenv(secretVariable)) {
		return fmt.Errorf("set %s to the next secret, here and on every node; see 'daybook secret rotate --help'", newSecretVariable)
	}
	s, err := flags.openExisting(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	if flags.keepsSecret() {
		return rotateSecretFile(ctx, s.vault, flags.DataDir)
	}
	if err := s.vault.Rotate(ctx, next, vault.Notice); err != nil {
		return fmt.Errorf("%w; run this again once that is mended", err)
	}
	_, err = fmt.Printf("The new secret seals the vault. Make it %s on every node, and unset %s.\nKeep the old one as long as the backups that it seals.\n",
		secretVariable, newSecretVariable)
	return err
}

// rotateSecretFile has the new secret on disk before it seals anything, and the old one until it seals nothing.
func rotateSecretFile(ctx context.Context, v *vault.Vault, dir dataDir) error {
	release, err := dir.lock(rotateLockFile, errors.New("another rotation is under way"))
	if err != nil {
		return err
	}
	defer release()
	next, err := dir.readOrCreate(newSecretFile, drawSecret())
	if err == nil {
		err = v.Rotate(ctx, next, vault.Notice)
	}
	if err == nil {
		err = dir.replace(secretFile, next)
	}
	if err == nil {
		err = os.Remove(dir.path(newSecretFile))
	}
	if err != nil {
		return fmt.Errorf("%w; run this again once that is mended", err)
	}
	_, err = fmt.Printf("%s holds a new secret. Back it up; earlier backups need the file that was saved with them.\n", dir.path(secretFile))
	return err
}
