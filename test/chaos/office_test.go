package chaos_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/commands/processor/gateway"
	"daybook/commands/settlement"
	"daybook/test/chaos/checker"
)

const (
	officeInterval = 200 * time.Millisecond
	settlementFee  = 3
	// settlements is about how many files a campaign imports.
	settlements = 30
)

// office is the merchant's staff: an admin who also keeps the books, and an operator.
type office struct {
	*campaign
	admin, operator *client

	endpoint string
	// checkpoint is one that an auditor took while the faults were going on.
	checkpoint []byte
	lines      []checker.Line
}

func newOffice(c *campaign) *office {
	return &office{campaign: c, admin: c.newClient(), operator: c.newClient()}
}

// open sets up the accounts, and the receiver's endpoint.
func (o *office) open() {
	for _, name := range slices.Concat(wallets, sellers) {
		o.admin.send(o.admin.intend("account", "/v1/accounts", 0, fmt.Sprintf(`{"name":%q}`, name)))
	}
	o.endpoint = o.addEndpoint(webhookTypes...)
	o.takeCheckpoint()
}

func (o *office) addEndpoint(types ...string) (id string) {
	body := fmt.Sprintf(`{"url":%q,"types":["%s"]}`, o.receiver.url, strings.Join(types, `","`))
	return "whe_" + o.admin.send(o.admin.intend("webhook_endpoint", "/v1/webhook-endpoints", 0, body)).ID.String()
}

func (o *office) administer(stopping context.Context) {
	chores := []func(){o.changeAccount, o.adjust, o.openAccount, o.tryEndpoint, o.replayDelivery, o.takeCheckpoint}
	for round, settledAt := 0, int64(0); pause(stopping, officeInterval); round++ {
		chores[round%len(chores)]()
		if issued := o.issued.Load(); issued-settledAt > *commandsFlag/settlements {
			settledAt = issued
			o.reconcile()
		}
	}
}

func (o *office) changeAccount() {
	a := o.admin
	path := "/v1/accounts/" + pick(a, wallets) + "/changes"
	a.send(a.intend("account.change", path, 0, `{"frozen":true,"reason":"a review"}`))
	a.send(a.intend("account.change", path, 0, fmt.Sprintf(`{"frozen":false,"overdraft":{"USD":%d},"reason":"reviewed"}`, a.upTo(2000))))
}

func (o *office) adjust() {
	const form = `{"reason":"goodwill","postings":[{"debit":"main","credit":%q,"amount":%d,"currency":"USD"}]}`
	o.admin.send(o.admin.intend("adjustment", "/v1/adjustments", 0, fmt.Sprintf(form, pick(o.admin, wallets), o.admin.upTo(500))))
}

// openAccount asks for one name under two keys.
func (o *office) openAccount() {
	a, body := o.admin, fmt.Sprintf(`{"name":%q}`, o.admin.newKey())
	a.race(a.intend("account", "/v1/accounts", 0, body), a.intend("account", "/v1/accounts", 0, body))
}

// tryEndpoint takes a further endpoint through its life. It wants only events that never happen here.
func (o *office) tryEndpoint() {
	a, path, now := o.admin, "/v1/webhook-endpoints/"+o.addEndpoint("bi_role.created"), time.Now()
	period := fmt.Sprintf(`{"from":%q,"to":%q,"reason":"an outage"}`, now.Add(-time.Hour).Format(time.RFC3339), now.Format(time.RFC3339))
	a.send(a.intend("webhook_endpoint.change", path+"/changes", 0, `{"types":["bi_role.dropped"]}`))
	a.send(a.intend("webhook_endpoint.rotation", path+"/rotations", 0, `{}`))
	a.send(a.intend("webhook_endpoint.replay", path+"/replays", 0, period))
	a.send(a.intend("webhook_endpoint.deletion", path+"/deletions", 0, `{}`))
}

func (o *office) replayDelivery() {
	for _, delivery := range o.list("/v1/webhook-deliveries?limit=1&endpoint_id=" + o.endpoint) {
		o.admin.send(o.admin.intend("webhook_delivery.replay", "/v1/webhook-deliveries/"+delivery.ID+"/replays", 0, `{"reason":"a ticket"}`))
	}
}

func (o *office) takeCheckpoint() {
	var err error
	if o.checkpoint, err = o.fetch(o.admin.anyNode(), request{path: "/v1/audit/checkpoint"}); err != nil {
		o.complain(checker.Provable, "%v", err)
	}
}

// reconcile imports the sandbox's next settlement file on both nodes at once.
func (o *office) reconcile() {
	var file bytes.Buffer
	lines, err := o.sandbox.Settle(settlementFee)
	if err == nil {
		err = settlement.Write(&file, slices.Values(lines))
	}
	if err != nil {
		o.complain(checker.Agreed, "the sandbox gave no settlement file: %v", err)
	}
	if len(lines) == 0 {
		return
	}
	for _, l := range lines {
		o.lines = append(o.lines, checker.Line{ID: l.ID, Kind: string(l.Kind), Gross: int64(l.Gross), Fee: int64(l.Fee), Currency: string(l.Currency)})
	}
	var importing sync.WaitGroup
	for _, n := range o.nodes {
		importing.Go(func() {
			if _, err := o.fetch(n, request{path: "/v1/settlements?processor=" + sandboxName, body: file.Bytes()}); err != nil {
				o.complain(checker.Answered, "%v", err)
			}
		})
	}
	importing.Wait()
	o.tries.add("settlement file", len(o.nodes))
}

// operate does what the runbook leaves to a person. It leaves most unknown outcomes alone, so that recovery has to end them.
func (o *office) operate(stopping context.Context) {
	for op := o.operator; pause(stopping, officeInterval); {
		var work []command
		for _, operation := range o.list("/v1/operations?limit=1000&status=unknown") {
			path := "/v1/operations/" + operation.ID
			if carriedOut := o.sandbox.Operation(operation.ID).Status == gateway.Succeeded; carriedOut && (operation.NeedsOperator || op.chance(5)) {
				work = append(work, op.intend("operation.resolution", path+"/resolutions", 0, `{"outcome":"succeeded","reason":"it is in their books"}`))
			} else if op.chance(5) {
				work = append(work, op.intend("operation.observation", path+"/observations", 0, `{}`))
			}
			_ = o.sandbox.Reveal(operation.ID) // fails if its call has not arrived, and then there is nothing to reveal
		}
		for _, operation := range o.list("/v1/operations?limit=1000&status=requires_action") {
			_ = pick(op, []func(string) error{o.sandbox.Confirm, o.sandbox.Decline})(operation.ID) // fails if the ledger is behind
		}
		for _, discrepancy := range o.list("/v1/discrepancies?limit=100&status=open") {
			work = append(work, op.intend("discrepancy.resolution", "/v1/discrepancies/"+discrepancy.ID+"/resolutions", 0, `{"reason":"noted"}`))
		}
		for batch := range slices.Chunk(work, 100) {
			op.batch(batch)
		}
	}
}

type row struct {
	ID            string `json:"id"`
	NeedsOperator bool   `json:"needs_operator"`
}

// list returns a list's first page.
func (c *campaign) list(path string) []row {
	var page struct {
		Data []row `json:"data"`
	}
	body, err := c.fetch(c.nodes[0], request{path: path})
	if err == nil {
		err = json.Unmarshal(body, &page)
	}
	if err != nil {
		c.complain(checker.Derived, "%v", err)
	}
	return page.Data
}
