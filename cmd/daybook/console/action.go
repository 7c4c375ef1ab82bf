package console

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"daybook/domain"
	"daybook/queries"
)

// action is a form that sends one of the API's commands about a subject. Its idempotency key
// is drawn when the form is made, so however often the form is sent, it is one command.
type action[Subject any] struct {
	template string
	role     domain.Role
	// route is the command's, with the subject's ID as {id}.
	route   string
	load    func(*visit) (Subject, error)
	command func(v *visit, subject Subject, reason string) (domain.Keyed, error)
	// inform, if set, adds what to know before sending a new command.
	inform func(*visit, *Subject) error
}

var (
	observe = action[domain.Operation]{
		template: "observe", role: domain.RoleAdmin, route: "/v1/operations/{id}/observations", load: from[domain.Operation]("/v1/operations/"),
		command: func(_ *visit, _ domain.Operation, reason string) (domain.Keyed, error) {
			return domain.Observe{Reason: reason}, nil
		},
	}
	resolve = action[domain.Operation]{
		template: "resolve", role: domain.RoleAdmin, route: "/v1/operations/{id}/resolutions", load: from[domain.Operation]("/v1/operations/"),
		command: func(v *visit, _ domain.Operation, reason string) (domain.Keyed, error) {
			return domain.Resolve{Outcome: domain.OperationStatus(v.Value("outcome")), Reason: reason, ProcessorReference: v.Value("processor_reference")}, nil
		},
	}
	resolveDiscrepancy = action[queries.Discrepancy]{
		template: "resolve-discrepancy", role: domain.RoleAdmin, route: "/v1/discrepancies/{id}/resolutions", load: from[queries.Discrepancy]("/v1/discrepancies/"),
		command: func(v *visit, discrepancy queries.Discrepancy, reason string) (domain.Keyed, error) {
			switch v.Value("postings") {
			case "proposed":
				return domain.ResolveDiscrepancy{Reason: reason, Postings: discrepancy.Proposed}, nil
			case "none":
				return domain.ResolveDiscrepancy{Reason: reason}, nil
			default:
				return nil, domain.Invalid("postings", "must be booked or left out; choose one")
			}
		},
	}
	replay = action[addressed]{
		template: "replay", role: domain.RoleAdmin, route: "/v1/webhook-deliveries/{id}/replays", load: fetchDelivery,
		command: func(_ *visit, _ addressed, reason string) (domain.Keyed, error) {
			return domain.ReplayDelivery{Reason: reason}, nil
		},
	}
)

func from[T any](collection string) func(*visit) (T, error) {
	return func(v *visit) (T, error) { return fetch[T](v, collection) }
}

func (a action[Subject]) serve(v *visit) error {
	if !v.May(a.role) {
		return needs(a.role)
	}
	if v.r.Method != http.MethodPost {
		v.values = url.Values{} // nothing from the address, which anyone may have written
	} else if err := v.readForm(); err != nil {
		return err
	}
	subject, err := a.load(v)
	if err != nil {
		return err
	}
	if v.r.Method == http.MethodPost {
		done, err := a.run(v, subject)
		if err == nil {
			return v.redirect(address(v.Parent(), done))
		}
		if v.reject(err); !v.Fault.spentKey() {
			return show(v, a.template, &subject)
		}
	}
	return a.offer(v, subject)
}

// offer shows the form for a new command.
func (a action[Subject]) offer(v *visit, subject Subject) error {
	v.values.Set("key", "console-"+rand.Text())
	if a.inform != nil {
		if err := a.inform(v, &subject); err != nil {
			return err
		}
	}
	return show(v, a.template, &subject)
}

// run returns the query from which recallDone makes the next page's notice.
func (a action[Subject]) run(v *visit, subject Subject) (done url.Values, err error) {
	reason := strings.ReplaceAll(v.Value("reason"), "\r\n", "\n")
	command, err := a.command(v, subject, reason)
	switch {
	case err != nil:
		return nil, err
	case reason == "":
		return nil, domain.Invalid("reason", "is required")
	}
	body, err := json.Marshal(command)
	if err != nil {
		return nil, domain.Invalid("the form", "must hold only valid Unicode")
	}
	answer, err := v.send(call{
		path: strings.Replace(a.route, "{id}", v.id(), 1), body: bytes.NewReader(body),
		header: http.Header{"Idempotency-Key": {v.Value("key")}, "Content-Type": {"application/json"}},
	})
	if err != nil {
		return nil, err
	}
	done = url.Values{"done": {path.Base(answer.header.Get("Location"))}}
	if answer.repeated() {
		done.Set("again", "true")
	}
	return done, nil
}

// spentKey reports a stored, final "no", after which a new try needs a new key. After any
// other problem the form keeps its key, since its command may have been carried out.
func (p *problem) spentKey() bool {
	return p.Operation != nil && (p.Status == http.StatusUnprocessableEntity || p.Status == http.StatusPaymentRequired)
}

// Parent is the page of an action's subject.
func (v *visit) Parent() string { return path.Dir(v.Path()) }

// outcome is what became of the action that has led to a page.
type outcome struct {
	domain.Operation
	// Again is set if its form had been sent before.
	Again bool
}

// recallDone reads the operation that an action's redirect names, so that the notice says what the ledger does.
func (v *visit) recallDone() {
	var id domain.OperationID
	done := outcome{Again: v.values.Has("again")}
	if id.UnmarshalText([]byte(v.Value("done"))) == nil && ask(v, call{path: "/v1/operations/" + id.String()}, &done.Operation) == nil {
		v.Done = &done
	}
}
