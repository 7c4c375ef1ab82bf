package chaos_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/chaos/checker"
)

// The behaviours of docs/sandbox.md, by what they can be asked of.
var (
	anyBehaviours = []string{
		"decline", "pending=300ms", "pending=200ms,decline", "stall=200ms", "stall=3s", "unknowable", "unknowable,lose_request",
		"lose_reply@all", "502_after@all", "502_before@all", "lose_request@all", "late_request@all",
		"webhook", "webhook_early", "webhook_twice", "webhook_out_of_order", "no_webhook,pending=200ms",
		"wrong_amount", "wrong_currency", "amount_changes_late=200ms",
	}
	payoutBehaviours = append([]string{"payout_fails_late=200ms", "payout_fails_late=10ms,lose_reply"}, anyBehaviours...)
	saleBehaviours   = append([]string{
		"requires_action", "dispute=200ms", "dispute=10ms,lose_reply", "decline@refund", "pending=300ms@refund", "unknowable@refund",
		"refund_fails_late=200ms", "refund_fails_late=10ms,lose_reply@refund", "refund_fails_late=200ms,no_webhook",
	}, anyBehaviours...)
	authorizationBehaviours = append([]string{
		"single_capture", "expires=300ms", "already_captured", "decline@capture", "pending=300ms@capture", "decline@void",
	}, saleBehaviours...)
)

// script returns a payment method, which half of the time has the sandbox misbehave.
func (c *client) script(behaviours []string) string {
	if c.chance(50) {
		return "succeed"
	}
	script := pick(c, behaviours)
	name, _, _ := strings.Cut(script, ",")
	c.misbehaviour.add(name[:strings.IndexAny(name+"=", "=@")], 1)
	return script
}

func (c *client) sandboxSale() {
	fields := fmt.Sprintf(`,"payment_method":%q`, c.script(saleBehaviours))
	c.refund(c.poll(c.send(c.newPayment(sandboxName, fields))))
}

func (c *client) sandboxAuthorization() {
	fields := fmt.Sprintf(`,"capture":"manual","payment_method":%q%s`, c.script(authorizationBehaviours), c.expiry())
	c.capture(c.poll(c.send(c.newPayment(sandboxName, fields))))
}

// sandboxBackOffice has things happen at the processor of which Daybook hears only by webhook or settlement file.
func (c *client) sandboxBackOffice() {
	payment := c.send(c.newPayment(sandboxName, `,"payment_method":"webhook_twice"`))
	if payment.Acknowledged() != checker.Succeeded {
		return
	}
	var (
		id, amount = "pay_" + payment.ID.String(), domain.Amount(c.upTo(payment.Amount))
		err        error
	)
	if c.chance(50) {
		c.misbehaviour.add("refund of its own", 1)
		_, err = c.sandbox.RefundDirectly(id, amount)
	} else if id, err = c.sandbox.OpenDispute(id, sandbox.DisputeTerms{Amount: amount, Fee: 15}); err == nil {
		c.misbehaviour.add("dispute that ends", 1)
		pause(c.t.Context(), time.Duration(c.upTo(int64(50*time.Millisecond))))
		err = c.sandbox.MoveDispute(id, pick(c, []domain.DisputeStatus{domain.DisputeWon, domain.DisputeLost}), 0)
	}
	if err != nil {
		c.complain(checker.Agreed, "the sale %s succeeded, and yet: %v", payment.ID, err)
	}
	c.refund(payment)
}

// processorBooks restates the sandbox's books in the checker's terms.
func (c *campaign) processorBooks() checker.Processor {
	books := c.sandbox.Books()
	p := checker.Processor{
		Name: sandboxName, Lines: c.office.lines,
		Net: map[string]int64{}, Payments: map[checker.ID]checker.Totals{}, Operations: map[checker.ID]checker.Outcome{},
	}
	for currency, net := range books.Net {
		p.Net[string(currency)] = int64(net)
	}
	for id, t := range books.Payments {
		p.Payments[c.parseID(id)] = checker.Totals{
			Captured: int64(t.Captured), Refunded: int64(t.Refunded), Disputed: int64(t.Disputed), Fees: int64(t.Fees),
			Held: int64(t.Authorized - t.Captured - t.Released),
		}
	}
	for id, tally := range c.sandbox.Operations() {
		status := checker.Status(tally.Status)
		if slices.Contains([]gateway.Status{gateway.Declined, gateway.NotFound}, tally.Status) {
			status = checker.Failed
		}
		if strings.HasPrefix(id, "op_") {
			p.Operations[c.parseID(id)] = checker.Outcome{Status: status, Effects: tally.Effects}
		}
	}
	return p
}

func (c *campaign) parseID(text string) (id checker.ID) {
	require.NoError(c.t, id.UnmarshalText([]byte(text)))
	return id
}
