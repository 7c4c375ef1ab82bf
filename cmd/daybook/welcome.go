package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"

	"daybook/commands"
	"daybook/domain"
)

const demoTenant domain.TenantName = "demo"

// welcome readies a private installation for a first look, and prints a request that works.
func (c *serveCommand) welcome(ctx context.Context, s *storage, dir dataDir, api http.Handler, address net.Addr, log *slog.Logger) error {
	if err := dir.replace(databaseURLFile, s.databaseURL); err != nil {
		return err
	}
	usable, err := ensureDemo(ctx, s.access(), dir)
	if err != nil {
		return fmt.Errorf("set up the tenant %s: %w", demoTenant, err)
	}
	if c.Sandbox {
		if err := startDemoSandbox(ctx, s, dir, api, log); err != nil {
			return fmt.Errorf("start the sandbox: %w", err)
		}
	}
	if !usable {
		return nil
	}
	keyPath, err := filepath.Abs(dir.path(demoKeyFile))
	if err != nil {
		return err
	}
	fmt.Printf(`Daybook is ready. Record a payment, and then send the same line again:

  curl %s://%s/v1/payments -H "Authorization: Bearer $(cat %s)" -H 'Idempotency-Key: first-payment' -d '{"amount": 1000, "currency": "USD", "processor": "external"}'

The console is at %[1]s://%[2]s/console/ and takes the same key.

`, c.TLS.scheme(), address, shellQuote(keyPath))
	return nil
}

// ensureDemo reports whether the key file holds a working key. It writes that file first, so a start
// that was cut short is finished by the next, while a key that was deleted or revoked stays so.
func ensureDemo(ctx context.Context, access *commands.Access, dir dataDir) (usable bool, err error) {
	tenant, err := access.Tenant(ctx, demoTenant)
	if errors.Is(err, commands.ErrNoSuchTenant) {
		if err := dir.replace(demoKeyFile, string(commands.NewKeySecret())); err != nil {
			return false, err
		}
		tenant, err = access.CreateTenant(ctx, domain.SystemActor, demoTenant)
	}
	if err != nil {
		return false, err
	}
	line, err := dir.read(demoKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	secret := domain.KeySecret(line)
	if !secret.WellFormed() {
		return false, nil
	}
	if err := access.IssueKey(ctx, domain.SystemActor, tenant, secret, domain.KeyCreated{Name: "demo", Role: domain.RoleAdmin}); err != nil {
		return false, err
	}
	key, err := access.Key(ctx, secret.ID())
	return key.Active(), err
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
