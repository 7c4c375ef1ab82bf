package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

const (
	sandboxConnections = 1000
	sandboxDelay       = 200 * time.Millisecond
	// sandboxCeiling is the most that those connections can do when each payment takes that long.
	sandboxCeiling = float64(sandboxConnections * time.Second / sandboxDelay)
)

// sandboxPayments shows how much of the rate is left when the processor is slow.
func (w *workloads) sandboxPayments(ctx context.Context) error {
	fast, err := w.sellThroughSandbox(ctx, "fast", 0)
	if err != nil {
		return err
	}
	slow, err := w.sellThroughSandbox(ctx, "slow", sandboxDelay)
	if err != nil {
		return err
	}
	w.report.add("sandbox payments, no delay", sandboxConnections, fast)
	w.report.add(fmt.Sprintf("sandbox payments, %d ms delay", sandboxDelay.Milliseconds()), sandboxConnections, slow)
	w.report.note("Sandbox payments with delay, of the lower of %.0f a second and the rate with none: %s",
		sandboxCeiling, judgeShare(slow.rate()/min(sandboxCeiling, fast.rate())))
	return nil
}

// sellThroughSandbox starts a sandbox, warms it up, measures payments through it, and checks its books.
func (w *workloads) sellThroughSandbox(ctx context.Context, name domain.Processor, delay time.Duration) (measurement, error) {
	secret := gateway.NewSecret()
	box, err := w.daybook.addSandbox(ctx, name, secret, delay)
	if err != nil {
		return measurement{}, err
	}
	defer box.stop()

	var (
		body = fmt.Sprintf(`{"amount":%d,"currency":"USD","processor":%q,"payment_method":"tok_bench"}`, saleAmount, name)
		m    measurement
		sold int64
	)
	for _, duration := range []time.Duration{w.Duration / 10, w.Duration} {
		l := w.load(w.creating(body))
		l.connections, l.duration = sandboxConnections, duration
		if m, err = l.run(ctx); err != nil {
			return m, err
		}
		sold += m.count
	}
	w.sold += sold
	return m, w.checkSandbox(ctx, name, box.address, secret, sold)
}

func (d *daybook) addSandbox(ctx context.Context, name domain.Processor, secret string, delay time.Duration) (*process, error) {
	secretFile, err := d.writeSecret(name, secret)
	if err != nil {
		return nil, err
	}
	box, err := start(d.command(ctx, "sandbox", "--listen", "127.0.0.1:0", "--secret-file", secretFile, "--delay", delay.String()))
	if err != nil {
		return nil, err
	}
	if err := d.addProcessor(ctx, name, "http://"+box.address, secretFile); err != nil {
		box.stop()
		return nil, err
	}
	return box, nil
}

func (d *daybook) writeSecret(name domain.Processor, secret string) (path string, err error) {
	path = filepath.Join(d.dir, string(name)+".secret")
	return path, os.WriteFile(path, []byte(secret), 0o600)
}

func (d *daybook) addProcessor(ctx context.Context, name domain.Processor, url, secretFile string) error {
	_, err := d.run(ctx, "processors", "add", string(name), "--tenant", tenantName, "--kind", "http", "--url", url, "--secret-file", secretFile)
	return err
}

// checkSandbox holds a sandbox's own books, and its account in the ledger, against what was acknowledged.
func (w *workloads) checkSandbox(ctx context.Context, name domain.Processor, address, secret string, sold int64) error {
	var (
		theirs sandbox.Books
		ours   struct {
			Data [1]struct {
				Balance int64 `json:"balance"`
			} `json:"data"`
		}
	)
	err := errors.Join(fetch(ctx, address, secret, "/controls/books", &theirs), get(ctx, w.daybook, "/v1/balances?account="+string(name.Account()), &ours))
	if err != nil {
		return err
	}
	return errors.Join(
		expect("the number of the sandbox's payments", int64(len(theirs.Payments)), sold),
		expect("what the sandbox owes", int64(theirs.Net["USD"]), sold*saleAmount),
		expect("the balance of "+string(name.Account()), ours.Data[0].Balance, sold*saleAmount),
	)
}
