package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"strconv"
	"text/tabwriter"
	"time"

	"daybook/commands"
	"daybook/domain"
	"daybook/projections"
	"daybook/queries"
)

// operator is the actor on the events of administrative commands.
func operator() domain.Actor {
	if current, err := user.Current(); err == nil {
		return domain.Actor("cli:" + current.Username)
	}
	return domain.Actor("cli:" + strconv.Itoa(os.Getuid()))
}

type createTenantCommand struct {
	Name domain.TenantName `arg:"" help:"Letters, digits, - and _. It appears in NATS subjects."`
}

func (c *createTenantCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	s, err := flags.open(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	access := s.access()
	tenant, err := access.CreateTenant(ctx, operator(), c.Name)
	if err != nil {
		return err
	}
	return printNewKey(ctx, access, tenant, domain.KeyCreated{Name: "admin", Role: domain.RoleAdmin})
}

type createKeyCommand struct {
	Tenant domain.TenantName `required:"" placeholder:"NAME" help:"The tenant's name."`
	Role   domain.Role       `required:"" enum:"read,write,admin" help:"One of ${enum}."`
	Name   domain.Actor      `required:"" placeholder:"WHO" help:"Who holds the key: the actor on its events."`
}

func (c *createKeyCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		return printNewKey(ctx, s.access(), tenant, domain.KeyCreated{Name: c.Name, Role: c.Role})
	})
}

func printNewKey(ctx context.Context, access *commands.Access, tenant domain.TenantID, key domain.KeyCreated) error {
	secret := commands.NewKeySecret()
	if err := access.IssueKey(ctx, operator(), tenant, secret, key); err != nil {
		return err
	}
	_, err := fmt.Println(secret)
	return err
}

type listKeysCommand struct {
	Tenant domain.TenantName `required:"" placeholder:"NAME" help:"The tenant's name."`
}

func (c *listKeysCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		// No server may be following the log.
		follower, err := projections.NewFollower(ctx, s.pool, s.store, log)
		if err != nil {
			return err
		}
		stop := inBackground(ctx, follower.Run)
		defer stop()
		keys, err := queries.NewReader(s.pool, s.store, follower).Keys(ctx, queries.View{Tenant: tenant})
		if err != nil {
			return err
		}
		return printKeys(keys)
	})
}

func printKeys(keys []domain.Key) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tNAME\tROLE\tCREATED\tREVOKED")
	for _, key := range keys {
		revoked := "-"
		if !key.Active() {
			revoked = key.RevokedAt.Format(time.RFC3339)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", key.ID, key.Name, key.Role, key.CreatedAt.Format(time.RFC3339), revoked)
	}
	return table.Flush()
}

type revokeKeyCommand struct {
	Key    string            `arg:"" help:"The key's ID, as 'keys list' shows it, or the key itself."`
	Tenant domain.TenantName `placeholder:"NAME" help:"Refuse unless the key is this tenant's."`
}

func (c *revokeKeyCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	var id domain.KeyID
	if secret := domain.KeySecret(c.Key); secret.WellFormed() {
		id = secret.ID()
	} else if err := id.UnmarshalText([]byte(c.Key)); err != nil {
		return fmt.Errorf("the key's ID %w; 'daybook keys list' shows them", err)
	}
	s, err := flags.openExisting(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	access := s.access()
	key, err := access.Key(ctx, id)
	if err != nil {
		return err
	}
	if c.Tenant != "" {
		if tenant, err := access.Tenant(ctx, c.Tenant); err != nil {
			return err
		} else if tenant != key.Tenant {
			return fmt.Errorf("%w in the tenant %s", commands.ErrNoSuchKey, c.Tenant)
		}
	}
	if err := s.checkImported(ctx, key.Tenant); err != nil {
		return err
	}
	return access.RevokeKey(ctx, operator(), key)
}
