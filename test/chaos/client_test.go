package chaos_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/test/chaos/checker"
)

// remembered is how many of its old commands a client can send again.
const remembered = 200

// command is a request, and the record of its answers. The record outlives it.
type command struct {
	*checker.Command
	request
}

// client sends commands as the manual asks: under one key, until there is an answer. It belongs to one goroutine.
type client struct {
	*campaign
	name     string
	random   *rand.Rand
	commands []*checker.Command
	scopes   map[string]int
	old      []command
}

func (c *campaign) newClient() *client {
	number := len(c.clients)
	cl := &client{campaign: c, name: "c" + strconv.Itoa(number), random: rand.New(rand.NewPCG(*seedFlag, uint64(number))), scopes: map[string]int{}}
	c.clients = append(c.clients, cl)
	return cl
}

func (c *client) chance(percent int) bool { return c.random.IntN(100) < percent }

func (c *client) upTo(most int64) int64 { return 1 + c.random.Int64N(max(most, 1)) }

func pick[T any](c *client, items []T) T { return items[c.random.IntN(len(items))] }

func (c *client) anyNode() *node { return pick(c, c.nodes[:]) }

func (c *client) newKey() string { return c.name + "-" + strconv.Itoa(len(c.commands)) }

// intend makes a command under a new key. Its amount is zero if the body has none.
func (c *client) intend(scope, path string, amount int64, body string) command {
	return c.intendAs(c.newKey(), scope, path, amount, body)
}

func (c *client) intendAs(key, scope, path string, amount int64, body string) command {
	record := &checker.Command{ID: checker.OperationID(c.follower.tenant, scope, key), Amount: amount}
	c.commands = append(c.commands, record)
	c.scopes[scope]++
	c.issued.Add(1)
	return command{record, request{path, key, []byte(body)}}
}

// send delivers a command, and often a duplicate: at the same moment to the other node, or afterwards.
func (c *client) send(cmd command) command {
	switch roll := c.random.IntN(100); {
	case roll < 10:
		c.race(cmd, cmd)
	case roll < 15:
		c.race(cmd)
		c.race(cmd)
	default:
		c.race(cmd)
	}
	if cmd.Acknowledged() != "" && c.chance(1) {
		c.readBack(cmd)
	}
	if place := c.random.IntN(10 * remembered); len(c.old) < remembered {
		c.old = append(c.old, cmd)
	} else if place < remembered {
		c.old[place] = cmd
	}
	return cmd
}

// readBack requires a query to reflect a command that was acknowledged before it.
func (c *client) readBack(cmd command) {
	if _, err := c.fetch(c.anyNode(), request{path: "/v1/operations/op_" + cmd.ID.String()}); err != nil {
		c.complain(checker.Derived, "after its command was acknowledged, %v", err)
	}
}

// complain passes over what the end of the test has cut short.
func (c *campaign) complain(promise checker.Promise, format string, args ...any) {
	if c.t.Context().Err() == nil {
		c.verdict.Violate(promise, format, args...)
	}
}

// race sends commands all at once, to each node in turn.
func (c *client) race(commands ...command) {
	c.hear(commands, slices.Concat(c.deliver(slices.Collect(slices.Chunk(commands, 1))...)...))
}

// batch sends commands as one batch, and at times the same batch to the other node.
func (c *client) batch(commands []command) {
	if len(commands) > 1 && c.chance(15) {
		c.hear(slices.Concat(commands, commands), slices.Concat(c.deliver(commands, commands)...))
	} else if len(commands) > 0 {
		c.hear(commands, c.deliver(commands)[0])
	}
}

// outcome is a command's final answer, and whether a try before it ended in doubt.
type outcome struct {
	checker.Answer
	doubted bool
}

// hear gives each command the outcomes of all its copies together.
func (c *client) hear(commands []command, outcomes []outcome) {
	answers := make(map[*checker.Command][]checker.Answer, len(commands))
	for i, cmd := range commands {
		if outcomes[i].doubted {
			cmd.Doubt()
		}
		if outcomes[i].Status != 0 {
			answers[cmd.Command] = append(answers[cmd.Command], outcomes[i].Answer)
		}
	}
	for record, heard := range answers {
		record.Hear(c.verdict, heard...)
	}
}

// deliver sends the parcels all at once. One of several commands goes as a batch.
func (c *client) deliver(parcels ...[]command) [][]outcome {
	outcomes, to := make([][]outcome, len(parcels)), c.anyNode()
	var sending sync.WaitGroup
	for i, parcel := range parcels {
		first, timeout := to, time.Second+time.Duration(len(parcel))*20*time.Millisecond
		if to = c.other(to); c.chance(1) {
			timeout = time.Duration(c.upTo(int64(20 * time.Millisecond))) // hangs up in mid-command
		}
		sending.Go(func() { outcomes[i] = c.persist(first, parcel, timeout) })
	}
	sending.Wait()
	return outcomes
}

// persist sends the whole parcel again until each command in it has had an answer.
func (c *campaign) persist(first *node, parcel []command, timeout time.Duration) []outcome {
	outcomes, r := make([]outcome, len(parcel)), pack(parcel)
	answered := c.alternate(first, func(n *node) bool {
		n.inFlight.Add(1)
		got := c.try(n, r, timeout)
		n.inFlight.Add(-1)
		timeout = min(max(2*timeout, time.Second), 16*time.Second)
		for i, answer := range c.unpack(got, len(parcel)) {
			c.tries.add(describe(answer), 1)
			if o := &outcomes[i]; (reply{status: answer.Status}).unsure() {
				o.doubted = true
			} else if !o.Stored() {
				o.Answer = answer
			}
		}
		if !got.unsure() {
			n.served.Add(1)
		}
		return !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Status == 0 })
	})
	if !answered {
		c.complain(checker.Ended, "%s under the key %s was never answered", r.path, parcel[0].key)
	}
	return outcomes
}

func describe(answer checker.Answer) string {
	switch {
	case answer.Status == 0:
		return "unanswered"
	case answer.Replayed:
		return "replayed"
	default:
		return strconv.Itoa(answer.Status)
	}
}

func pack(parcel []command) request {
	if len(parcel) == 1 {
		return parcel[0].request
	}
	items := make([]string, len(parcel))
	for i, cmd := range parcel {
		items[i] = fmt.Sprintf(`{"idempotency_key":%q,"path":%q,"body":%s}`, cmd.key, cmd.path, cmd.body)
	}
	return request{path: "/v1/batch", body: []byte(`{"commands":[` + strings.Join(items, ",") + `]}`)}
}

// unpack returns an answer for each of the commands that a request carried.
func (c *campaign) unpack(r reply, commands int) (answers []checker.Answer) {
	var batch struct {
		Results []struct {
			Status   int            `json:"status"`
			Replayed bool           `json:"replayed"`
			Body     checker.Answer `json:"body"`
		} `json:"results"`
	}
	if commands == 1 || r.status != http.StatusOK {
		answer := checker.Answer{Status: r.status, Replayed: r.replayed}
		if !r.unsure() && json.Unmarshal(r.body, &answer) != nil {
			c.complain(checker.Answered, "an answer is unreadable: %.300s", r.body)
		}
		return slices.Repeat([]checker.Answer{answer}, commands)
	}
	if err := json.Unmarshal(r.body, &batch); err != nil || len(batch.Results) != commands {
		c.complain(checker.Answered, "%s: %.300s", cmp.Or(err, fmt.Errorf("a batch of %d has other results", commands)), r.body)
		return make([]checker.Answer, commands)
	}
	for _, result := range batch.Results {
		result.Body.Status, result.Body.Replayed = result.Status, result.Replayed
		answers = append(answers, result.Body)
	}
	return answers
}
