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
}

// seller is the account that the examples name beside main.
const seller domain.Account = "seller:ann"

// furnish gives the tenant what the examples need, and one of everything.
func (m *market) furnish() {
	m.open(seller)
	m.expect(created, rig.Create("order-1", domain.CreatePayment{Amount: 1_000_000, Reference: "order-1"}))
	for _, maker := range makers {
		maker(m, rand.Text())
	}
}

func (m *market) halfCaptured(key string) domain.PaymentID {
	id := m.expect(created, rig.Authorize(key, 2000)).Payment.ID
	m.expect(created, rig.Capture(key, id, 1000))
	return id
}

// route is an operation of the OpenAPI file.
type route struct {
	method, path string
	*openapi3.Operation
}

func (r route) namesObject() bool { return strings.Contains(r.path, "{") }

func (r route) isCommand() bool {
	return r.Parameters.GetByInAndName(openapi3.ParameterInHeader, "Idempotency-Key") != nil
}

// example returns a good request with a new key, about a new object if the path names one.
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
	for _, parameter := range r.Parameters {
		if p := parameter.Value; p.In == openapi3.ParameterInQuery && p.Required {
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
