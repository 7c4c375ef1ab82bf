package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/projections/fanout"
)

const tenantName = "bench"

// daybook is the real program with its defaults, every worker running, and one tenant.
type daybook struct {
	*process
	binary, dir string
	environment []string
	apiKey      string
	tenant      domain.TenantID
}

func startDaybook(ctx context.Context, binary, dir, databaseURL string) (*daybook, error) {
	d := &daybook{binary: binary, dir: dir}
	// The caller's own settings could point the benchmark at a real ledger.
	d.environment = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "DAYBOOK_") })
	d.environment = append(d.environment,
		"DAYBOOK_DATABASE_URL="+databaseURL, "DAYBOOK_DATA_DIR="+dir, "DAYBOOK_SECRET="+rand.Text()+rand.Text())

	var err error
	if d.apiKey, err = d.run(ctx, "tenants", "create", tenantName); err != nil {
		return nil, err
	}
	if err := d.serve(ctx); err != nil {
		return nil, err
	}
	var first struct {
		Data []domain.Address `json:"data"`
	}
	if err := get(ctx, d, "/v1/events?limit=1", &first); err != nil {
		d.stop()
		return nil, err
	}
	d.tenant = first.Data[0].Tenant
	return d, nil
}

func (d *daybook) serve(ctx context.Context) error {
	server, err := start(d.command(ctx, "serve", "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0", "--rate-limit", "10000000",
		"--webhook-allow", "127.0.0.1/32"))
	if err == nil {
		d.process = server
	}
	return err
}

func (d *daybook) url() string { return "http://" + d.address }

func (d *daybook) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, d.binary, args...)
	command.Env = d.environment
	return command
}

func (d *daybook) run(ctx context.Context, args ...string) (string, error) {
	var complaints strings.Builder
	command := d.command(ctx, args...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("daybook %s: %w: %s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}

func get[T any](ctx context.Context, d *daybook, path string, into *T) error {
	return fetch(ctx, d.address, d.apiKey, path, into)
}

func fetch[T any](ctx context.Context, address, bearer, path string, into *T) error {
	return connect(ctx, address, bearer, func(c *connection) error { return decode(c, request{path: path}, into) })
}

func (d *daybook) text(ctx context.Context, path string) (text string, err error) {
	err = connect(ctx, d.address, d.apiKey, func(c *connection) error {
		body, err := c.send(request{path: path})
		text = string(body)
		return err
	})
	return text, err
}

// settle waits until every read model and NATS hold all that has been acknowledged.
func (d *daybook) settle(ctx context.Context) error {
	return until(ctx, "the read models and NATS", func() (bool, error) {
		var state api.Readiness
		err := get(ctx, d, "/readyz", &state)
		settled := state.RelayLag != nil && *state.RelayLag == 0
		for _, lag := range state.ReadModelLag {
			settled = settled && lag == 0
		}
		return settled, err
	})
}

// stream is what a subscriber finds, with the messages counted by subject.
func (d *daybook) stream(ctx context.Context) (jetstream.StreamState, error) {
	url, err := os.ReadFile(filepath.Join(d.dir, "nats.url"))
	if err != nil {
		return jetstream.StreamState{}, err
	}
	conn, err := nats.Connect(strings.TrimSpace(string(url)))
	if err != nil {
		return jetstream.StreamState{}, err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	stream, err := js.Stream(ctx, fanout.StreamName)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return info.State, nil
}
