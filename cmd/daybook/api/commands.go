package api

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"daybook/commands"
	"daybook/domain"
)

const (
	keyHeader = "Idempotency-Key"
	// commandTimeout allows for the longest call to a processor, and leaves time to answer.
	commandTimeout = 50 * time.Second
)

// order is a command as it arrives, by itself or in a batch.
type order struct {
	intent commands.Intent
	path   map[string]string
	body   []byte
}

// runner carries out the orders of one route.
type runner func(context.Context, order) (commands.Result, error)

// command makes a runner of a function that takes a request.
func command[R any](run func(context.Context, commands.Intent, R) (commands.Result, error)) runner {
	return func(ctx context.Context, o order) (commands.Result, error) {
		var request R
		if err := decodeBody(o.body, &request); err != nil {
			return commands.Result{}, err
		}
		return run(ctx, o.intent, request)
	}
}

// commandOn is command for a route whose path has an ID.
func commandOn[ID, R any, Pointer textual[ID]](run func(context.Context, commands.Intent, ID, R) (commands.Result, error)) runner {
	return func(ctx context.Context, o order) (commands.Result, error) {
		return command(func(ctx context.Context, intent commands.Intent, request R) (commands.Result, error) {
			id, err := pathID[ID, Pointer](o.path)
			if err != nil {
				return commands.Result{}, err
			}
			return run(ctx, intent, id, request)
		})(ctx, o)
	}
}

// subjectID is the ID of something that has a stream.
type subjectID interface{ Subject() domain.Subject }

func change[ID subjectID, R domain.Request, Pointer textual[ID]](ledger *commands.Ledger) runner {
	return commandOn[ID, R, Pointer](func(ctx context.Context, intent commands.Intent, id ID, request R) (commands.Result, error) {
		return ledger.Change(ctx, intent, id.Subject(), request)
	})
}

func onAccount[R domain.AccountRequest](ledger *commands.Ledger) runner {
	return command(func(ctx context.Context, intent commands.Intent, request R) (commands.Result, error) {
		return ledger.OnAccount(ctx, intent, request)
	})
}

func changeAccount(ledger *commands.Ledger) runner {
	return func(ctx context.Context, o order) (commands.Result, error) {
		return command(func(ctx context.Context, intent commands.Intent, request domain.ChangeAccount) (commands.Result, error) {
			request.Name = domain.Account(o.path["name"])
			return ledger.OnAccount(ctx, intent, request)
		})(ctx, o)
	}
}

// serve is the handler of a command that comes by itself.
func (run runner) serve(w http.ResponseWriter, r *http.Request, key domain.Key) (err error) {
	o := order{intent: commands.Intent{Tenant: key.Tenant, Actor: key.Name}, path: mux.Vars(r)}
	if o.intent.Key, err = idempotencyKey(r.Header); err != nil {
		return err
	}
	if r.URL.RawQuery != "" {
		if err := readParameters(r).finish(); err != nil {
			return err
		}
	}
	if o.body, err = readBytes(w, r, maxBodyBytes); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), commandTimeout)
	defer cancel()
	result, err := run(ctx, o)
	if err != nil {
		return err
	}
	return answer(w, result)
}

var (
	// quotedKey is a structured-field string, the form in which the IETF's draft sends a key.
	quotedKey = regexp.MustCompile(`^"((?:[^"\\]|\\["\\])*)"$`)
	unescape  = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func idempotencyKey(header http.Header) (domain.IdempotencyKey, error) {
	values := header[keyHeader]
	switch {
	case len(values) > 1:
		return "", domain.Invalid(keyHeader, "is given more than once")
	case len(values) == 0 || values[0] == "":
		return "", newProblem(http.StatusBadRequest, codeKeyRequired,
			"send the header "+keyHeader+", new for each intent and the same on each retry")
	}
	key := domain.IdempotencyKey(values[0])
	if quoted := quotedKey.FindStringSubmatch(values[0]); quoted != nil {
		key = domain.IdempotencyKey(unescape.Replace(quoted[1]))
	}
	if err := key.Validate(); err != nil {
		return "", domain.Invalid(keyHeader, "%v", err)
	}
	return key, nil
}
