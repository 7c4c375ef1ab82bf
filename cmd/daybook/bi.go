package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"daybook/domain"
	"daybook/projections"
)

const privateViewerNote = `The private PostgreSQL runs only while Daybook does, and has no TCP port. Only its own system account and root
can reach its socket, and there it asks nobody for a password. So the role guards against a tool's mistakes;
to give it to someone you do not trust, run Daybook with --database-url.`

type createViewerCommand struct {
	Name   projections.Viewer `arg:"" help:"The role's name: lower-case letters, digits and _."`
	Tenant domain.TenantName  `required:"" placeholder:"NAME" help:"The tenant whose rows it sees."`
}

func (c *createViewerCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		password, err := c.Name.Create(ctx, s.pool, tenant, func() error {
			return s.access().Note(ctx, operator(), tenant, &domain.BIRoleCreated{Name: string(c.Name)})
		})
		if err != nil {
			return fmt.Errorf("create the role, which takes a database user with CREATEROLE: %w", err)
		}
		fmt.Fprintln(os.Stderr, "Connect with this URL, which cannot be shown again. The views are in the schema daybook_bi.")
		if s.private != nil {
			fmt.Fprintln(os.Stderr, privateViewerNote)
		}
		_, err = fmt.Println(viewerURL(&s.pool.Config().ConnConfig.Config, url.UserPassword(string(c.Name), password)))
		return err
	})
}

// viewerURL is built anew, because Daybook's own may hold credentials in any of its parts.
func viewerURL(own *pgconn.Config, user *url.Userinfo) string {
	address, port := url.URL{Scheme: "postgres", User: user, Path: "/" + own.Database}, strconv.Itoa(int(own.Port))
	if strings.HasPrefix(own.Host, "/") {
		address.RawQuery = url.Values{"host": {own.Host}, "port": {port}}.Encode()
	} else {
		address.Host = net.JoinHostPort(own.Host, port)
	}
	return address.String()
}

type dropViewerCommand struct {
	Name projections.Viewer `arg:"" help:"The role's name."`
}

func (c *dropViewerCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	s, err := flags.openExisting(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	return c.Name.Drop(ctx, s.pool, func(tenant domain.TenantID) error {
		return s.access().Note(ctx, operator(), tenant, &domain.BIRoleDropped{Name: string(c.Name)})
	})
}
