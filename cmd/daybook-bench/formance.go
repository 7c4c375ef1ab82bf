package main

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
)

// formanceFewestFeatures gives up the hash chain and past balances, both of which Daybook keeps.
const formanceFewestFeatures = `{"HASH_LOGS":"DISABLED","MOVES_HISTORY":"OFF","MOVES_HISTORY_POST_COMMIT_EFFECTIVE_VOLUMES":"DISABLED",` +
	`"ACCOUNT_METADATA_HISTORY":"DISABLED","TRANSACTION_METADATA_HISTORY":"DISABLED"}`

// formance speaks to Formance Ledger, in a ledger that has a bucket to itself.
type formance struct {
	// features is a JSON object of those that differ from the defaults.
	features string
	root     string
}

func (f *formance) open(c *connection) error {
	name := "bench" + strings.ToLower(rand.Text())
	f.root = "/v2/" + name
	_, err := c.send(request{path: f.root, key: name, body: fmt.Sprintf(`{"bucket":%q,"features":%s}`, name, f.features)})
	return err
}

// move makes a batch atomic, which saves a commit for each movement.
func (f *formance) move(movements []movement) request {
	postings := func(m movement) string {
		return fmt.Sprintf(`{"postings":[{"source":"%s","destination":"%s","amount":%d,"asset":"USD"}]}`, m.from, m.to, m.amount)
	}
	if len(movements) == 1 {
		return request{path: f.root + "/transactions", key: movements[0].key, body: postings(movements[0])}
	}
	elements := make([]string, len(movements))
	for i, m := range movements {
		elements[i] = fmt.Sprintf(`{"action":"CREATE_TRANSACTION","ik":%q,"data":%s}`, m.key, postings(m))
	}
	return request{path: f.root + "/_bulk?atomic=true", key: "unused", body: "[" + strings.Join(elements, ",") + "]"}
}

func (*formance) applied(*refusal) int { return 0 }

func (*formance) isRepeat(*refusal) bool { return false }

// askBalance uses the route that works whatever the ledger's features.
func (f *formance) askBalance(of account) request {
	return request{path: f.root + "/aggregate/balances?query=" + url.QueryEscape(`{"$match":{"address":"`+of.String()+`"}}`)}
}

func (*formance) readBalance(answer []byte) (int64, error) {
	var read struct {
		Data map[string]int64 `json:"data"`
	}
	err := json.Unmarshal(answer, &read)
	return read.Data["USD"], err
}
