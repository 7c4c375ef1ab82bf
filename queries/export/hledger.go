package export

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"time"

	"daybook/domain"
	"daybook/queries"
)

// Hledger writes a list of entries as an hledger journal, with a transaction for each.
type Hledger struct {
	Zone  *time.Location
	begun bool
}

// ContentType implements Format.
func (*Hledger) ContentType() string { return "text/plain; charset=utf-8" }

// Write implements Format.
func (h *Hledger) Write(w io.Writer, page queries.Paged) error {
	var journal bytes.Buffer
	if !h.begun {
		h.begun = true
		journal.WriteString("decimal-mark .\n") // or 1.234 KWD could be read as a thousand and more
	}
	for item := range page.Items() {
		h.transaction(&journal, item.(queries.Entry))
	}
	_, err := journal.WriteTo(w)
	return err
}

// transaction needs to escape only the processor's reference: accounts' names have no character that hledger acts on.
func (h *Hledger) transaction(journal *bytes.Buffer, e queries.Entry) {
	fmt.Fprintf(journal, "\n%s", queries.DayOf(e.PostedAt, h.Zone))
	if !e.EffectiveAt.IsZero() {
		fmt.Fprintf(journal, "=%s", queries.DayOf(e.EffectiveAt, h.Zone))
	}
	fmt.Fprintf(journal, " (%s.%d) %s\n", e.Event, e.Leg, cmp.Or(e.DebitID, subjectOf(e.Payment), e.Operation.Subject()))
	if e.Operation != (domain.OperationID{}) {
		fmt.Fprintf(journal, "    ; operation: %s\n", e.Operation)
	}
	if e.ProcessorReference != "" {
		fmt.Fprintf(journal, "    ; processor_reference: %s\n", url.QueryEscape(e.ProcessorReference))
	}
	fmt.Fprintf(journal, "    %s  %s %s\n", e.Debit, decimal(e.Amount, e.Currency), e.Currency)
	fmt.Fprintf(journal, "    %s  %s %s\n", e.Credit, decimal(-e.Amount, e.Currency), e.Currency)
}

func subjectOf(payment domain.PaymentID) domain.Subject {
	if payment == (domain.PaymentID{}) {
		return domain.Subject{}
	}
	return payment.Subject()
}
