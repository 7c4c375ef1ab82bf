package chaos_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"daybook/test/chaos/checker"
)

const (
	customers = 96
	// maxBatches keeps the batches under way from crowding out the commands that come alone.
	maxBatches = 16
	// trickle is a customer's pause between stories, while the commands are ahead of the faults.
	trickle = 2 * time.Second
	// shortLife is that of the authorizations and holds that expire during the campaign.
	shortLife = time.Second
)

var (
	// Only guarded debits take from a wallet, so the checker can hold it to its limit exactly. They are few, so that debits collide.
	wallets    = []string{"wallet:1", "wallet:2", "wallet:3", "wallet:4", "wallet:5", "wallet:6"}
	sellers    = []string{"seller:1", "seller:2", "seller:3", "seller:4"}
	currencies = []string{"USD", "USD", "EUR", "JPY"}
)

// stories are what customers do, each as often as its weight says.
var stories = []struct {
	weight int
	tell   func(*client)
}{
	{20, (*client).sale},
	{10, (*client).authorization},
	{8, (*client).sandboxSale},
	{4, (*client).sandboxAuthorization},
	{2, (*client).sandboxBackOffice},
	{4, (*client).refundStampede},
	{2, (*client).disputeAndReversal},
	{6, (*client).topUp},
	{10, (*client).transfer},
	{4, (*client).hold},
	{5, (*client).payout},
	{12, (*client).batches},
	{6, (*client).repeatOld},
	{3, (*client).reuseKey},
}

func (c *campaign) customers() (loops []func(context.Context)) {
	var weighted []func(*client)
	for _, story := range stories {
		weighted = append(weighted, slices.Repeat([]func(*client){story.tell}, story.weight)...)
	}
	for range customers {
		customer := c.newClient()
		loops = append(loops, func(stopping context.Context) {
			for c.awaitTurn(stopping) {
				pick(customer, weighted)(customer)
			}
		})
	}
	return loops
}

func (c *campaign) awaitTurn(stopping context.Context) bool {
	const look = 20 * time.Millisecond
	for waited := time.Duration(0); waited < trickle && c.issued.Load() >= c.allowed.Load() && pause(stopping, look); {
		waited += look
	}
	return stopping.Err() == nil
}

// newPayment takes further fields, each after a comma.
func (c *client) newPayment(processor, fields string) command {
	amount := 100 + c.upTo(10_000)
	if c.chance(20) {
		fields += fmt.Sprintf(`,"splits":[{"account":%q,"amount":%d}]`, pick(c, sellers), c.upTo(100))
	}
	body := fmt.Sprintf(`{"amount":%d,"currency":%q,"processor":%q%s}`, amount, pick(c, currencies), processor, fields)
	return c.intend("payment", "/v1/payments", amount, body)
}

func (c *client) newTopUp() command {
	amount := c.upTo(1000)
	body := fmt.Sprintf(`{"amount":%d,"currency":"USD","processor":"external","account":%q}`, amount, pick(c, wallets))
	return c.intend("payment", "/v1/payments", amount, body)
}

func (c *client) onPayment(key string, payment command, verb string, amount int64, body string) command {
	cmd := c.intendAs(key, "payment."+verb, "/v1/payments/pay_"+payment.ID.String()+"/"+verb+"s", amount, body)
	cmd.About = payment.ID
	return cmd
}

// newRefund asks for up to three fifths, so two often come to too much.
func (c *client) newRefund(key string, payment command) command {
	amount := c.upTo(payment.Amount * 3 / 5)
	return c.onPayment(key, payment, "refund", amount, fmt.Sprintf(`{"amount":%d}`, amount))
}

func (c *client) newCapture(payment command) command {
	amount := c.upTo(payment.Amount * 3 / 4)
	return c.onPayment(c.newKey(), payment, "capture", amount, fmt.Sprintf(`{"amount":%d,"final":%t}`, amount, c.chance(25)))
}

// newDebit makes a transfer or a hold. Some of the money leaves the wallets, so they keep running dry.
func (c *client) newDebit(kind, fields string) command {
	amount, order := c.upTo(1500), c.random.Perm(len(wallets))
	to := pick(c, []string{wallets[order[1]], wallets[order[1]], pick(c, sellers)})
	body := fmt.Sprintf(`{"amount":%d,"currency":"USD","from":%q,"to":%q%s}`, amount, wallets[order[0]], to, fields)
	return c.intend(kind, "/v1/"+kind+"s", amount, body)
}

func (c *client) expiry() string {
	if c.chance(70) {
		return ""
	}
	return fmt.Sprintf(`,"expires_at":%q`, time.Now().Add(shortLife).Format(time.RFC3339Nano))
}

func (c *client) topUp() { c.send(c.newTopUp()) }

func (c *client) transfer() { c.send(c.newDebit("transfer", "")) }

func (c *client) sale() { c.refund(c.send(c.newPayment("external", ""))) }

// refund sends the first under the payment's own key, which is free on another route.
func (c *client) refund(payment command) {
	for key := payment.key; payment.Acknowledged() != "" && c.chance(45); key = c.newKey() {
		c.poll(c.send(c.newRefund(key, payment)))
	}
}

func (c *client) authorization() {
	c.capture(c.send(c.newPayment("external", `,"capture":"manual"`+c.expiry())))
}

func (c *client) capture(payment command) {
	if payment.Acknowledged() == "" {
		return
	}
	newVoid := func() command { return c.onPayment(c.newKey(), payment, "void", 0, `{}`) }
	switch c.random.IntN(5) {
	case 0:
		c.race(c.newCapture(payment), c.newCapture(payment), newVoid())
	case 1:
		c.poll(c.send(newVoid()))
	default:
		for c.chance(65) {
			c.poll(c.send(c.newCapture(payment)))
		}
	}
	c.refund(payment)
}

// poll gives an open operation a moment to end. The story goes on whether it does or not.
func (c *client) poll(cmd command) command {
	for tries := 0; tries < 2 && cmd.Acknowledged().Open() && pause(c.t.Context(), 100*time.Millisecond); tries++ {
		c.race(cmd)
	}
	return cmd
}

func (c *client) refundStampede() {
	payment := c.send(c.newPayment(pick(c, []string{"external", "external", sandboxName}), ""))
	refunds := make([]command, 5)
	for i := range refunds {
		refunds[i] = c.newRefund(c.newKey(), payment)
	}
	c.race(refunds...)
}

func (c *client) disputeAndReversal() {
	payment := c.send(c.newPayment("external", ""))
	if refund := c.send(c.newRefund(c.newKey(), payment)); c.chance(50) {
		c.race(c.newReversal(refund), c.newReversal(refund))
	}
	const report = `{"reference":"dp","status":%q,"movements":[{"id":"out","amount":%d,"fee":15}%s]}`
	amount := c.upTo(payment.Amount / 3)
	opened := c.onPayment(c.newKey(), payment, "dispute", 0, fmt.Sprintf(report, "open", -amount, ""))
	won := c.onPayment(c.newKey(), payment, "dispute", 0, fmt.Sprintf(report, "won", -amount, fmt.Sprintf(`,{"id":"back","amount":%d}`, amount)))
	c.race(opened, won, c.newRefund(c.newKey(), payment))
}

func (c *client) newReversal(of command) command {
	return c.intend("operation.reversal", "/v1/operations/op_"+of.ID.String()+"/reversals", 0, `{}`)
}

func (c *client) hold() {
	hold := c.send(c.newDebit("hold", c.expiry()))
	if hold.Acknowledged() != checker.Succeeded {
		return
	}
	path := "/v1/holds/hld_" + hold.ID.Debit().String()
	newCapture := func() command {
		amount := c.upTo(hold.Amount * 3 / 4)
		return c.intend("hold.capture", path+"/captures", amount, fmt.Sprintf(`{"amount":%d,"final":%t}`, amount, c.chance(25)))
	}
	if c.race(newCapture(), newCapture()); c.chance(60) {
		c.send(c.intend("hold.void", path+"/voids", 0, `{}`))
	}
}

func (c *client) payout() {
	amount, remote, through := c.upTo(800), c.chance(60), `"external"`
	if remote {
		through = fmt.Sprintf(`%q,"destination":%q`, sandboxName, c.script(payoutBehaviours))
	}
	body := fmt.Sprintf(`{"amount":%d,"currency":"USD","account":%q,"processor":%s}`, amount, pick(c, wallets), through)
	if payout := c.send(c.intend("payout", "/v1/payouts", amount, body)); !remote && payout.Acknowledged() == checker.Succeeded && c.chance(30) {
		c.send(c.newReversal(payout))
	}
}

// batches sends a mixed batch with a duplicate in it, and then a batch of refunds.
// A long campaign has larger ones, which is how it gets through a million commands in minutes.
func (c *client) batches() {
	defer c.batching.Add(-1)
	if c.batching.Add(1) > maxBatches {
		return
	}
	var first, second []command
	for range c.upTo(min(max(*commandsFlag/500, 10), 500)) {
		processor := "external"
		if c.chance(2) {
			processor = sandboxName
		}
		sale := c.newPayment(processor, "")
		first = append(first, sale)
		for c.chance(25) {
			second = append(second, c.newRefund(c.newKey(), sale))
		}
		if c.chance(25) {
			first = append(first, c.newTopUp(), c.newDebit("transfer", ""))
		}
	}
	c.batch(append(first, pick(c, first)))
	c.batch(second)
}

// repeatOld sends commands again long after their answers, alone or in a batch.
func (c *client) repeatOld() {
	if len(c.old) > 0 {
		c.batch([]command{pick(c, c.old), pick(c, c.old), pick(c, c.old)}[:c.upTo(3)])
	}
}

// reuseKey races two requests under one key. One must win, and the other be told so, then and later.
func (c *client) reuseKey() {
	const form = `{"amount":%d,"currency":"USD","processor":"external"}`
	amounts := [2]int64{c.upTo(1000), 1000 + c.upTo(1000)}
	first := c.intend("payment", "/v1/payments", 0, fmt.Sprintf(form, amounts[0]))
	second := first
	second.body = fmt.Appendf(nil, form, amounts[1])
	rivals := [2]command{first, second}

	outcomes, winner := slices.Concat(c.deliver(rivals[:1], rivals[1:])...), 0
	if outcomes[0].Status == http.StatusConflict {
		winner = 1
	}
	first.Amount = amounts[winner]
	c.hear(rivals[winner:winner+1], outcomes[winner:])
	for _, lost := range []outcome{outcomes[1-winner], c.deliver([]command{rivals[1-winner]})[0][0]} {
		if lost.Status != http.StatusConflict {
			c.complain(checker.Once, "a second request under the key %s got %d", first.key, lost.Status)
		}
	}
}
