package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/mux"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore/batch"
)

const (
	maxBatchCommands = 1000
	maxBatchBytes    = 8 << 20
	// batchWorkers bounds the commands of one batch that run at once, and the others those of a tenant's batches and of all.
	batchWorkers  = 128
	tenantWorkers = 1024
	nodeWorkers   = 2048
	// batchTimeout leaves time to answer. Commands that it cuts off are a 503, and can be sent again.
	batchTimeout = 40 * time.Second
)

// batches runs commands through the same routes as if they had come alone.
type batches struct {
	*server
	router  *mux.Router
	routes  map[*mux.Route]commandRoute
	workers *room[domain.TenantID]
	crew    batch.Crew
}

func newBatches(s *server) *batches {
	b := &batches{
		server: s, router: mux.NewRouter(), routes: make(map[*mux.Route]commandRoute),
		workers: newRoom[domain.TenantID](nodeWorkers), crew: batch.NewCrew(nil),
	}
	for _, c := range s.commandRoutes() {
		b.routes[b.router.Path(c.path)] = c
	}
	return b
}

type batchAnswer struct {
	Results []batchResult `json:"results"`
	Failed  int           `json:"failed"`
	Pending int           `json:"pending"`
}

type batchResult struct {
	Status   int  `json:"status"`
	Replayed bool `json:"replayed,omitzero"`
	// Body is a *commands.Result or a *problem.
	Body any `json:"body"`
}

// batched is a command that is ready to run, and the place for its result.
type batched struct {
	route  commandRoute
	order  order
	result *batchResult
}

func (b *batches) serve(w http.ResponseWriter, r *http.Request, key domain.Key) error {
	items, err := readBatch(w, r)
	if err != nil {
		return err
	}
	weight := int64(len(items)) * itemWeight
	if !b.admission.tenants.take(traffic{key.Tenant, r.Method}, weight) {
		return errNoRoom
	}
	defer b.admission.tenants.give(traffic{key.Tenant, r.Method}, weight)
	ctx, cancel := context.WithTimeout(r.Context(), batchTimeout)
	defer cancel()

	answer := batchAnswer{Results: make([]batchResult, len(items))}
	b.runAll(ctx, key.Tenant, b.sequences(ctx, key, items, answer.Results))
	answer.count()
	writeJSON(w, http.StatusOK, &answer)
	return nil
}

// runAll does a sequence itself when the node has no worker to spare, so a batch never waits for another tenant's.
func (b *batches) runAll(ctx context.Context, tenant domain.TenantID, sequences [][]batched) {
	var running sync.WaitGroup
	own, tenants := make(turnstile, batchWorkers), b.admission.of(tenant).batched
	for _, sequence := range sequences {
		switch {
		case tenants.enter(ctx) != nil:
			b.runInOrder(ctx, sequence) // which now only says that each is too late
		case !b.workers.take(tenant, 1):
			tenants.leave()
			b.runInOrder(ctx, sequence)
		default:
			own <- struct{}{}
			running.Add(1)
			b.crew.Go(func() {
				b.runInOrder(ctx, sequence)
				b.workers.give(tenant, 1)
				tenants.leave()
				own.leave()
				running.Done()
			})
		}
	}
	running.Wait()
}

func (b *batches) runInOrder(ctx context.Context, sequence []batched) {
	for _, c := range sequence {
		*c.result = b.run(ctx, c)
	}
}

func (a *batchAnswer) count() {
	for _, result := range a.Results {
		if result.Status == http.StatusAccepted {
			a.Pending++
		} else if result.Status != http.StatusCreated {
			a.Failed++
		}
	}
}

// sequences groups the commands that are about one thing, in their order. It answers those that cannot run.
func (b *batches) sequences(ctx context.Context, key domain.Key, items []jsontext.Value, results []batchResult) [][]batched {
	var sequences [][]batched
	index := make(map[[16]byte]int, len(items))
	for i, item := range items {
		c, err := b.prepare(key, item)
		if err == nil && i > 0 { // the first was counted as the request
			err = b.admission.count(key.Tenant, http.MethodPost)
		}
		if c.result = &results[i]; err != nil {
			*c.result = b.failure(ctx, c, err)
			continue
		}
		about := b.about(ctx, c.order)
		if _, known := index[about]; !known {
			index[about], sequences = len(sequences), append(sequences, nil)
		}
		sequences[index[about]] = append(sequences[index[about]], c)
	}
	return sequences
}

func (b *batches) prepare(key domain.Key, item jsontext.Value) (batched, error) {
	command, err := decodeBatchItem(item)
	if err != nil {
		return batched{}, err
	}
	var match mux.RouteMatch
	if !b.router.Match(&http.Request{URL: &url.URL{Path: command.Path}}, &match) {
		return batched{}, newProblem(http.StatusNotFound, codeNotFound, "path is not that of a command; /openapi.yaml lists them")
	}
	c := batched{route: b.routes[match.Route], order: order{commands.Intent{Tenant: key.Tenant, Actor: key.Name, Key: command.Key}, match.Vars, command.Body}}
	if command.Body.Kind() == 'n' {
		c.order.body = nil
	}
	switch err := authorize(key, c.route.role); {
	case err != nil:
		return c, err
	case command.Key == "":
		return c, newProblem(http.StatusBadRequest, codeKeyRequired, "give each command an idempotency_key")
	case command.Key.Validate() != nil:
		return c, domain.Invalid("idempotency_key", "%v", domain.ErrMalformedKey)
	case len(command.Body) > maxBodyBytes:
		return c, tooLarge(maxBodyBytes)
	}
	return c, nil
}

// about is the stream of the payment, hold or account that a command is for. One that names
// none gets the ID of the payment that its key would create, which also lines up its repeats.
func (b *batches) about(ctx context.Context, o order) [16]byte {
	var operation domain.OperationID
	if operation.UnmarshalText([]byte(o.path["id"])) == nil {
		subject, _ := b.Ledger.SubjectOf(ctx, o.intent.Tenant, operation) // the command will meet the same error
		return subject.Stream
	}
	if name := o.path["name"]; name != "" {
		return domain.Account(name).Subject(o.intent.Tenant).Stream
	}
	var subject domain.Subject
	if subject.UnmarshalText([]byte(o.path["id"])) == nil {
		return subject.Stream
	}
	return o.intent.Key.Operation(o.intent.Tenant, domain.ScopePayment)
}

func (b *batches) run(ctx context.Context, c batched) batchResult {
	if err := ctx.Err(); err != nil {
		return b.failure(ctx, c, fmt.Errorf("%w: %w", commands.ErrUnavailable, err))
	}
	result, err := c.route.run(ctx, c.order)
	if err != nil {
		return b.failure(ctx, c, err)
	}
	status, p := judge(result)
	if p != nil {
		return batchResult{status, result.Replayed, p}
	}
	return batchResult{status, result.Replayed, &result}
}

func (b *batches) failure(ctx context.Context, c batched, err error) batchResult {
	p := b.explain(ctx, http.MethodPost, c.route.path, err)
	return batchResult{Status: p.Status, Body: p}
}
