// Daybook is a payments ledger in which a command may arrive any number of times and money moves once.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"daybook/projections"

	"github.com/alecthomas/kong"
)

type cli struct {
	Storage  storageFlags `embed:"" group:"Storage"`
	LogLevel slog.Level   `default:"info" placeholder:"LEVEL" help:"Least severe level to log: debug (every request), info, warn or error."`

	Serve   serveCommand `cmd:"" help:"Run the API and the background workers."`
	Tenants struct {
		Create createTenantCommand `cmd:"" help:"Create a tenant and print its first admin key."`
	} `cmd:"" help:"Manage tenants."`
	Keys struct {
		Create createKeyCommand `cmd:"" help:"Create an API key and print it. It cannot be shown again."`
		List   listKeysCommand  `cmd:"" help:"List a tenant's API keys."`
		Revoke revokeKeyCommand `cmd:"" help:"Revoke an API key. Every node stops taking it within a second."`
	} `cmd:"" help:"Manage API keys."`
	Processors struct {
		Add     addProcessorCommand     `cmd:"" help:"Connect a processor. For the kind http, print the shared secret."`
		Update  updateProcessorCommand  `cmd:"" help:"Change a processor's address or secrets, or enable it again."`
		Disable disableProcessorCommand `cmd:"" help:"Stop new payments through a processor. Existing ones go on."`
	} `cmd:"" help:"Manage processors."`
	BI struct {
		CreateRole createViewerCommand `cmd:"" help:"Create a read-only database role that sees one tenant's rows, and print its URL."`
		DropRole   dropViewerCommand   `cmd:"" help:"Remove a read-only database role."`
	} `cmd:"" name:"bi" help:"Manage SQL access for BI tools."`
	Secret struct {
		Rotate rotateSecretCommand `cmd:"" help:"Replace the secret that seals the vault, while the nodes go on."`
	} `cmd:"" help:"Manage the installation's secret."`
	Reconcile reconcileCommand `cmd:"" help:"Import a processor's settlement file into a running server, and sum up what it explains."`
	Audit     auditCommands    `cmd:"" help:"Export, verify, replay and import a tenant's history."`
	Sandbox   sandboxCommand   `cmd:"" help:"Run a processor to develop against."`
	Rebuild   rebuildCommand   `cmd:"" help:"Rebuild read models from the log, while commands and queries go on."`
	Version   versionCommand   `cmd:"" help:"Print the program's version."`
}

func grammar() []kong.Option {
	return []kong.Option{
		kong.Name("daybook"),
		kong.Description("A payments ledger in which a command may arrive any number of times and money moves once."),
		kong.DefaultEnvars("DAYBOOK"),
		kong.Vars{"projections": fmt.Sprint(projections.Names())},
		kong.Help(printHelp),
		kong.ShortUsageOnError(),
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var flags cli
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&flags, append(grammar(), kong.BindTo(ctx, (*context.Context)(nil)))...)
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: flags.LogLevel}))
	command.FatalIfErrorf(command.Run(flags.Storage, log))
}
