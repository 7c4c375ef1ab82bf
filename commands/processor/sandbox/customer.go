package sandbox

import (
	"html/template"
	"net/http"
	"net/url"
	"strconv"

	"github.com/bojanz/currency"

	"daybook/commands/processor/gateway"
)

var customerPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Daybook sandbox</title>
<body style="font-family: system-ui, sans-serif; max-width: 30rem; margin: 4rem auto; padding: 0 1rem">
<h1>Pay {{.Price}}</h1>
<p>This page stands in for the customer's bank. No real money moves.</p>
{{if .Waiting}}<form method="post">
<button name="choice" value="approve">Approve</button>
<button name="choice" value="decline">Decline</button>
</form>{{else}}<p role="status">Outcome: <strong>{{.Status}}</strong>. You can close this page.</p>{{end}}
</body>
</html>
`))

type customerView struct {
	Price   string
	Status  gateway.Status
	Waiting bool
}

func customerPath(o *operation) string { return "/customer/" + url.PathEscape(o.ID) + "/" + o.Ticket }

func (s *Sandbox) showCustomer(w http.ResponseWriter, r *http.Request) {
	var view customerView
	err := s.withTicket(r, func(o *operation) {
		view = customerView{o.price(), o.Status, o.undecided()}
	})
	if err != nil {
		http.Error(w, "This link does not work.", statusOf(err))
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	_ = customerPage.Execute(w, view) // fails only if the customer has left
}

// hearCustomer takes the first choice, and sends the customer back to see the outcome.
func (s *Sandbox) hearCustomer(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	end, ok := map[string]func(*operation){"approve": s.conclude, "decline": s.turnAway}[r.PostFormValue("choice")]
	if !ok {
		http.Error(w, "The choice must be approve or decline.", http.StatusBadRequest)
		return
	}
	err := s.withTicket(r, func(o *operation) {
		_ = s.decide(o, end) // a second click changes nothing
	})
	if err != nil {
		http.Error(w, "This link does not work.", statusOf(err))
		return
	}
	http.Redirect(w, r, r.URL.EscapedPath(), http.StatusSeeOther)
}

func (s *Sandbox) turnAway(o *operation) { s.mark(o, gateway.Declined, "authentication_failed") }

// withTicket runs visit on the operation that the request's link is good for.
func (s *Sandbox) withTicket(r *http.Request, visit func(*operation)) error {
	return s.updateOperation(r.PathValue("id"), func(o *operation) error {
		if o.Ticket == "" || !equalSecrets(o.Ticket, r.PathValue("ticket")) {
			return ErrNotFound
		}
		visit(o)
		return nil
	})
}

func (o order) price() string {
	if amount, err := currency.NewAmountFromInt64(int64(o.Amount), string(o.Currency)); err == nil {
		return amount.String()
	}
	return strconv.FormatInt(int64(o.Amount), 10) + " minor units of " + string(o.Currency)
}
