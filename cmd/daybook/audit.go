package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daybook/commands/notary"
	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/queries/audit"
)

const maxCheckpointBytes = 64 << 10

type auditCommands struct {
	Export  auditExportCommand  `cmd:"" help:"Write a tenant's history to standard output, ending in a signed checkpoint."`
	Verify  auditVerifyCommand  `cmd:"" help:"Check that an export is whole and unchanged. Needs no server."`
	Replay  auditReplayCommand  `cmd:"" help:"Hold an export against the ledger's rules, and print its trial balance. Needs no server."`
	Actions auditActionsCommand `cmd:"" help:"List an export's manual actions and changes of settings, as JSON Lines. Needs no server."`
	Import  auditImportCommand  `cmd:"" help:"Load an export as a new tenant. Run it again to resume."`
	Rekey   auditRekeyCommand   `cmd:"" help:"Give a tenant a new checkpoint key and origin, as is due after a restore that lost events."`
}

// progress is a bar on standard error, if that is a terminal. It clears itself when closed.
func progress(what string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(cmp.Or(total, -1), append(options,
		progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
	)...)
}

// exportFile is an export, and what is known of it from elsewhere.
type exportFile struct {
	File        string `arg:"" help:"The export."`
	VerifierKey string `placeholder:"KEY" help:"The key that must have signed it, as /v1/audit/key gives it."`
	Since       string `placeholder:"CHECKPOINT" help:"A file with an earlier checkpoint, whose events the export must start with."`
	SinceKey    string `placeholder:"KEY" help:"The key of that checkpoint, if the tenant has had a new one since."`
}

// read shows its progress, and names the file in any error.
func (f exportFile) read(doing string, use func(io.Reader, audit.Trust) error) error {
	trust, err := f.trust()
	if err != nil {
		return err
	}
	file, err := os.Open(f.File)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	bar := progress(doing, info.Size(), progressbar.OptionShowBytes(true))
	defer bar.Close()
	if err := use(new(progressbar.NewReader(file, bar)), trust); err != nil {
		return fmt.Errorf("%s: %w", f.File, err)
	}
	return nil
}

func (f exportFile) trust() (trust audit.Trust, err error) {
	if trust.VerifierKey = strings.TrimSpace(f.VerifierKey); f.Since == "" {
		return trust, nil
	}
	key := cmp.Or(strings.TrimSpace(f.SinceKey), trust.VerifierKey)
	if key == "" {
		return trust, errors.New("--since needs --verifier-key")
	}
	note, err := readNote(f.Since)
	if err == nil {
		trust.Since, err = merkle.Open(note, key)
	}
	if err != nil {
		return trust, fmt.Errorf("--since: %w", err)
	}
	return trust, nil
}

// readNote undoes what editors and shells do to the ends of lines, which the signature covers.
func readNote(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxCheckpointBytes), unicode.BOMOverride(transform.Nop)))
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")) + "\n", err
}

// caveat says what has not been proved.
func (f exportFile) caveat() string {
	switch {
	case f.VerifierKey == "":
		return "Not proved: who signed it. The key was the file's own; give --verifier-key."
	case f.Since == "":
		return "Not proved: that whoever holds the key has not rewritten the history and signed it again. Keep this checkpoint, and give it as --since next time."
	default:
		return "The earlier checkpoint's events are the start of these. Those after it rest on this signature alone."
	}
}

type auditVerifyCommand struct{ exportFile }

func (c *auditVerifyCommand) Validate() error {
	if strings.TrimSpace(c.VerifierKey) == "" {
		return errors.New("--verifier-key is required: a key taken from the file itself would prove nothing")
	}
	return nil
}

func (c *auditVerifyCommand) Run(ctx context.Context) error {
	var checkpoint merkle.Checkpoint
	err := c.read("verifying", func(export io.Reader, trust audit.Trust) (err error) {
		checkpoint, err = audit.Verify(ctx, export, trust, nil)
		return err
	})
	if err == nil {
		_, err = fmt.Printf("Verified %d events of %s, with the root %s.\n%s\n", checkpoint.N, checkpoint.Tenant, checkpoint.Hash, c.caveat())
	}
	return err
}

type auditRekeyCommand struct {
	Tenant domain.TenantName `required:"" placeholder:"NAME" help:"The tenant's name."`
}

func (c *auditRekeyCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		signer, err := notary.Open(ctx, s.pool, s.vault, nil)
		if err != nil {
			return err
		}
		key, err := signer.Rekey(ctx, tenant, func(key string) error {
			return s.access().Note(ctx, operator(), tenant, &domain.CheckpointRekeyed{VerifierKey: key})
		})
		if err == nil {
			_, err = fmt.Println(key)
		}
		return err
	})
}
