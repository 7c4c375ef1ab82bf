package accounts_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/test/rig"
)

// makers holds, for each path that ends in a parameter, a way to make a new object and get its ID.
// Bodies and required query parameters come from the examples in the OpenAPI file.
var makers = map[string]func(m *market, key string) any{
	"/v1/payments/{id}": func(m *market, key string) any { return m.halfCaptured(key) },
	"/v1/operations/{id}": func(m *market, key string) any {
		return m.expect(created, rig.Refund(key, m.halfCaptured(key), 1)).Operation.ID
	},
	"/v1/accounts/{name}": func(m *market, key string) any {
		name := seller + domain.Account(key)
		m.open(name)
		m.expect(created, rig.Transfer(key, "main", name, 1))
		return name
	},
	"/v1/transfers/{id}": func(m *market, key string) any {
		return m.expect(created, rig.Transfer(key, "main", seller, 1)).Transfer.ID
	},
	"/v1/holds/{id}": func(m *market, key string) any {
		return m.expect(created, rig.Hold(key, "main", seller, 1000)).Hold.ID
	},
	"/v1/payouts/{id}": func(m *market, key string) any { return m.expect(created, rig.Payout(key, "main", 1)).Payout.ID },
	"/v1/disputes/{id}": func(m *market, key string) any {
		m.expect(created, chargeback(key, m.halfCaptured(key), 1))
		return m.Disputes("")[0].ID
	},
	"/v1/discrepancies/{id}": func(m *market, key string) any {
		m.expect(created, chargeback(key, m.halfCaptured(key), 1001))
		return m.Discrepancies("")[0].ID
	},
	"/v1/webhook-endpoints/{id}": func(m *market, key string) any { return m.endpoint(key) },
	"/v1/webhook-deliveries/{id}": func(m *market, key string) any {
		receiver := &rig.Receiver{ID: m.endpoint(key)}
		m.halfCaptured(key)
		return m.AwaitDeliveries(receiver, webhooks.Succeeded, 1)[0].ID
	},
}

// queryMakers does the same for each required query parameter that names an object, which no example can.
var queryMakers = map[string]func(m *market, key string) any{
	"event": func(m *market, key string) any { return m.Timeline(m.halfCaptured(key))[0].ID },
}

// settlementFile shares no line with the example, which must still have something to store.
const settlementFile = `id,type,date,reference,currency,gross,fee,batch
furnished-1,fee,2027-01-05,,USD,-1.00,,po_0
furnished-2,bank_payout,2027-01-06,,USD,-5.00,,po_0
`

// seller is the account that the examples name beside main.
const seller domain.Account = "seller:ann"

// furnish gives the tenant what the examples need, and one of everything.
func (m *market) furnish() {
	m.open(seller)
	m.expect(created, rig.Create("order-1", domain.CreatePayment{Amount: 1_000_000, Reference: "order-1"}))
	m.Must(rig.Post("", "/v1/settlements?processor=external", settlementFile))
	for _, maker := range makers {
		maker(m, rand.Text())
	}
}

func (m *market) halfCaptured(key string) domain.PaymentID {
	id := m.expect(created, rig.Authorize(key, 2000)).Payment.ID
	m.expect(created, rig.Capture(key, id, 1000))
	return id
}

func (m *market) endpoint(key string) domain.EndpointID {
	endpoint := domain.CreateEndpoint{URL: m.hooks, Types: []domain.EventType{"payment.captured"}}
	return m.expect(created, rig.Post(key, "/v1/webhook-endpoints", endpoint)).Endpoint.ID
}

// route is an operation of the OpenAPI file.
type route struct {
	method, path string
	*openapi3.Operation
}

func (r route) namesObject() bool {
	return strings.Contains(r.path, "{") || slices.ContainsFunc(r.requiredQuery(), func(p *openapi3.Parameter) bool {
		return queryMakers[p.Name] != nil
	})
}

func (r route) requiredQuery() (required []*openapi3.Parameter) {
	for _, parameter := range r.Parameters {
		if p := parameter.Value; p.In == openapi3.ParameterInQuery && p.Required {
			required = append(required, p)
		}
	}
	return required
}

func (r route) isCommand() bool {
	return r.Parameters.GetByInAndName(openapi3.ParameterInHeader, "Idempotency-Key") != nil
}

// example returns a good request with a new key, about a new object if the route names one.
func (m *market) example(r route) rig.Request {
	m.t.Helper()
	request := rig.Request{Method: r.method, Path: r.path}
	if object, rest, ok := strings.Cut(r.path, "}"); ok {
		maker := makers[object+"}"]
		require.NotNil(m.t, maker, "add %s} to makers in examples_test.go", object)
		collection, _, _ := strings.Cut(object, "{")
		request.Path = fmt.Sprint(collection, maker(m, rand.Text()), rest)
	}
	query := url.Values{}
	for _, p := range r.requiredQuery() {
		if maker := queryMakers[p.Name]; maker != nil {
			query.Set(p.Name, fmt.Sprint(maker(m, rand.Text())))
		} else {
			require.NotNil(m.t, p.Example, "give the required parameter %s an example in openapi.yaml", p.Name)
			query.Set(p.Name, fmt.Sprint(p.Example))
		}
	}
	if len(query) > 0 {
		request.Path += "?" + query.Encode()
	}
	if r.isCommand() {
		request.Key = rand.Text()
	}
	if r.RequestBody != nil {
		request.Body = exampleOf(r.RequestBody.Value.Content)
		require.True(m.t, request.Body != nil || !r.RequestBody.Value.Required, "give the request's body an example in openapi.yaml")
	}
	if body, _ := request.Body.(map[string]any); body["url"] != nil { // the node would call the example's address
		request.Body = map[string]any(object(body).with("url", string(m.hooks)))
	}
	return request
}

func exampleOf(content openapi3.Content) any {
	for _, mediaType := range slices.Sorted(maps.Keys(content)) {
		media := content[mediaType]
		if names := slices.Sorted(maps.Keys(media.Examples)); len(names) > 0 {
			return media.Examples[names[0]].Value.Value
		} else if media.Example != nil {
			return media.Example
		}
	}
	return nil
}
