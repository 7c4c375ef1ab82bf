package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// blnk speaks to Blnk. Without its queue, an answer means what Daybook's does: the movement is on disk.
// With it, the answer comes first, and workers merge the movements of a busy account.
type blnk struct {
	queued   bool
	ledger   string
	balances [accountCount]string
}

func (b *blnk) open(c *connection) error {
	var made struct {
		Ledger  string `json:"ledger_id"`
		Balance string `json:"balance_id"`
	}
	if err := decode(c, request{path: "/ledgers", key: "unused", body: `{"name":"daybook-bench"}`}, &made); err != nil {
		return err
	}
	b.ledger = made.Ledger
	for a := range accountCount {
		body := fmt.Sprintf(`{"ledger_id":%q,"currency":"USD"}`, b.ledger)
		if err := decode(c, request{path: "/balances", key: "unused", body: body}, &made); err != nil {
			return err
		}
		b.balances[a] = made.Balance
	}
	return nil
}

func (b *blnk) move(movements []movement) request {
	bodies := make([]string, len(movements))
	for i, m := range movements {
		// A reference is its idempotency key, and is shared by all its ledgers.
		bodies[i] = fmt.Sprintf(`{"reference":"%s-%s","source":%q,"destination":%q,"precise_amount":%d,"precision":100,`+
			`"currency":"USD","description":"bench","allow_overdraft":%t,"skip_queue":%t}`,
			b.ledger, m.key, b.balances[m.from], b.balances[m.to], m.amount, m.from == outside, !b.queued)
	}
	if len(bodies) == 1 {
		return request{path: "/transactions", key: "unused", body: bodies[0]}
	}
	return request{path: "/transactions/bulk", key: "unused", body: fmt.Sprintf(`{"skip_queue":%t,"transactions":[%s]}`, !b.queued, strings.Join(bodies, ","))}
}

var blnkStoppedAt = regexp.MustCompile(`failed to queue transaction ([1-9]\d?|100) `)

// applied reads where a batch stopped. What came before that stands.
func (*blnk) applied(r *refusal) int {
	found := blnkStoppedAt.FindStringSubmatch(r.body)
	if found == nil {
		return 0
	}
	position, _ := strconv.Atoi(found[1])
	return position - 1
}

func (*blnk) isRepeat(r *refusal) bool {
	return r.status == http.StatusConflict && strings.Contains(r.body, "already been used")
}

func (b *blnk) askBalance(of account) request { return request{path: "/balances/" + b.balances[of]} }

func (*blnk) readBalance(answer []byte) (int64, error) {
	var read struct {
		Balance int64 `json:"balance"`
	}
	err := json.Unmarshal(answer, &read)
	return read.Balance, err
}
