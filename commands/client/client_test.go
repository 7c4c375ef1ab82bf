package client_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/client"
	"daybook/domain"
)

func TestCommandsOnTheWire(t *testing.T) {
	t.Parallel()
	c, server := serve(t, reply(http.StatusCreated, showing(`"status":"succeeded","newer":1`), "Idempotent-Replayed: true"))
	result, err := c.Create(t.Context(), ` a "b" \`, sale)
	require.NoError(t, err)
	assert.Equal(t, operationID, result.Operation.ID)
	assert.Equal(t, paymentID, result.Payment.ID)
	assert.True(t, result.Replayed)

	_, err = c.Capture(t.Context(), "c", paymentID, domain.Capture{Amount: 4, Final: true})
	require.NoError(t, err)
	_, err = c.Void(t.Context(), "v", paymentID, domain.Void{})
	require.NoError(t, err)
	_, err = c.Refund(t.Context(), "r", paymentID, domain.Refund{Amount: 3})
	require.NoError(t, err)

	bearer, payment := "Bearer "+string(apiKey), "POST /v1/payments/"+paymentID.String()
	assert.Equal(t, []sent{
		{"POST /v1/payments", bearer, `" a \"b\" \\"`, `{"amount":1000,"currency":"USD","processor":"external"}`},
		{payment + "/captures", bearer, `"c"`, `{"amount":4,"final":true}`},
		{payment + "/voids", bearer, `"v"`, `{}`},
		{payment + "/refunds", bearer, `"r"`, `{"amount":3}`},
	}, server.seen())
}

func TestAccountCommandsOnTheWire(t *testing.T) {
	t.Parallel()
	holdID := domain.HoldID{3}
	c, server := serve(t, reply(http.StatusCreated, fmt.Sprintf(
		`{"operation":{"id":"%s","status":"succeeded"},"account":{"name":"shop"},"hold":{"id":"%s","capturable":5}}`, operationID, holdID)))
	transfer := domain.Transfer{From: "shop", To: "main", Amount: 5, Currency: "USD"}
	must := func(result client.Result, err error) client.Result { require.NoError(t, err); return result }

	opened := must(c.OpenAccount(t.Context(), "k", domain.OpenAccount{Name: "shop", Overdraft: domain.Overdraft{Unlimited: true}}))
	assert.EqualValues(t, "shop", opened.Account.Name)
	must(c.Transfer(t.Context(), "k", transfer))
	hold := must(c.Hold(t.Context(), "k", domain.Hold{Transfer: transfer})).Hold
	assert.EqualValues(t, 5, hold.Capturable)
	must(c.CaptureHold(t.Context(), "k", hold.ID.Stream, domain.CaptureHold{Amount: 2}))
	must(c.VoidHold(t.Context(), "k", hold.ID.Stream))
	must(c.Payout(t.Context(), "k", domain.Payout{Account: "shop", Amount: 5, Currency: "USD", Processor: "external"}))

	var requests []string
	for _, request := range server.seen() {
		requests = append(requests, request.target+" "+request.body)
	}
	assert.Equal(t, []string{
		`POST /v1/accounts {"name":"shop","overdraft":"unlimited"}`,
		`POST /v1/transfers {"from":"shop","to":"main","amount":5,"currency":"USD"}`,
		`POST /v1/holds {"from":"shop","to":"main","amount":5,"currency":"USD"}`,
		`POST /v1/holds/` + holdID.String() + `/captures {"amount":2}`,
		`POST /v1/holds/` + holdID.String() + `/voids {}`,
		`POST /v1/payouts {"account":"shop","amount":5,"currency":"USD","processor":"external"}`,
	}, requests)
}

func TestFaultsAreRetriedWithTheSameRequest(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]http.HandlerFunc{
		"no answer":         hangUp,
		"429":               reply(http.StatusTooManyRequests, `{"code":"rate_limited"}`),
		"503":               reply(http.StatusServiceUnavailable, `{"code":"unavailable"}`),
		"a proxy's 502":     reply(http.StatusBadGateway, "<html>"),
		"not JSON":          reply(http.StatusOK, "<html>"),
		"no operation":      reply(http.StatusCreated, "{}"),
		"a 2xx that failed": reply(http.StatusCreated, showing(`"status":"failed"`)),
		"cut short":         reply(http.StatusUnprocessableEntity, `{"code"`, "Content-Length: 99"),
		"too large":         reply(http.StatusCreated, showing(`"status":"succeeded"`)+strings.Repeat(" ", 4<<20)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, server := serve(t, fault, succeeded)
			result, err := c.Create(t.Context(), client.NewKey(), sale)
			require.NoError(t, err)
			assert.Equal(t, domain.Succeeded, result.Operation.Status)
			seen := server.seen()
			require.Len(t, seen, 2)
			assert.Equal(t, seen[0], seen[1])
		})
	}
}

func TestProblemsAndRedirectsAreFinal(t *testing.T) {
	t.Parallel()
	for _, status := range []int{301, 307, 400, 401, 402, 403, 404, 408, 409, 413, 422} {
		body := fmt.Sprintf(`{"code":"some_code","detail":"why","field":"amount","operation":{"id":"%s"}}`, operationID)
		c, server := serve(t, reply(status, body, "Location: /elsewhere", "Retry-After: 0"), succeeded)
		_, err := c.Create(t.Context(), "k", sale)
		assert.Equal(t, &client.Problem{
			Status: status, Code: "some_code", Detail: "why", Field: "amount", Key: "k",
			Operation: &domain.Operation{Progress: domain.Progress{ID: operationID}},
		}, errorAs[*client.Problem](t, err))
		assert.Len(t, server.seen(), 1, status)
	}

	c, _ := serve(t, reply(http.StatusNotFound, "<html>"), succeeded)
	_, err := c.Create(t.Context(), "k", sale)
	assert.EqualError(t, err, "daybook answered 404 Not Found")
}

func TestARejectionSaysNothingOfAnEarlierAttempt(t *testing.T) {
	t.Parallel()
	c, _ := serve(t, succeeded, hangUp, reply(http.StatusUnauthorized, `{"code":"unauthorized"}`))
	_, err := c.Create(t.Context(), "opens a connection to reuse", sale)
	require.NoError(t, err)

	_, err = c.Create(t.Context(), "k", sale)
	unsure := errorAs[*client.UnsureError](t, err)
	assert.EqualValues(t, "k", unsure.Key)
	assert.Equal(t, "unauthorized", errorAs[*client.Problem](t, unsure.Last).Code)
	assert.NotErrorAs(t, err, new(*client.Problem))
}

func TestMalformedCommandsAreNotSent(t *testing.T) {
	t.Parallel()
	c, server := serve(t, succeeded)
	for _, key := range []domain.IdempotencyKey{"", "a\nb", "é"} {
		_, err := c.Create(t.Context(), key, sale)
		require.ErrorIs(t, err, domain.ErrMalformedKey)
	}
	_, err := c.Refund(t.Context(), "k", paymentID, domain.Refund{Amount: 1, Reason: "\xff"})
	require.ErrorContains(t, err, "encode the command")
	assert.Empty(t, server.seen())
}

func TestNewChecksItsConfiguration(t *testing.T) {
	t.Parallel()
	for _, config := range []client.Config{
		{APIKey: apiKey},
		{URL: "daybook.test:8080", APIKey: apiKey},
		{URL: "http://daybook.test?a", APIKey: apiKey},
		{URL: "http://daybook.test", APIKey: apiKey + "\n"},
		{URL: "http://daybook.test", APIKey: apiKey, Patience: -1},
	} {
		_, err := client.New(config)
		assert.Error(t, err, config)
	}
}

func TestQueriesAreRetriedUntilAnswered(t *testing.T) {
	t.Parallel()
	c, _ := serve(t,
		reply(http.StatusServiceUnavailable, ""), reply(http.StatusOK, fmt.Sprintf(`{"id":"%s","status":"voided"}`, paymentID)),
		reply(http.StatusOK, "{}"), reply(http.StatusOK, fmt.Sprintf(`{"id":"%s","status":"refused"}`, operationID)),
		reply(http.StatusNotFound, `{"code":"not_found"}`))
	payment, err := c.Payment(t.Context(), paymentID)
	require.NoError(t, err)
	assert.Equal(t, domain.StatusVoided, payment.Status)
	operation, err := c.Operation(t.Context(), operationID)
	require.NoError(t, err)
	assert.Equal(t, domain.Refused, operation.Status)
	_, err = c.Payment(t.Context(), paymentID)
	assert.Equal(t, "not_found", errorAs[*client.Problem](t, err).Code)
}

func TestBalancesFollowsTheCursor(t *testing.T) {
	t.Parallel()
	c, server := serve(t,
		reply(http.StatusOK, `{"data":[{"account":"a","balance":36893488147419103232}],"next":"n"}`),
		reply(http.StatusOK, `{"data":[{"account":"b","balance":-1}],"next":null}`))
	balances, err := c.Balances(t.Context(), client.BalanceFilter{Currency: "USD"})
	require.NoError(t, err)
	require.Len(t, balances, 2)
	assert.Equal(t, "36893488147419103232 -1", fmt.Sprint(balances[0].Balance, balances[1].Balance))
	assert.Equal(t, "GET /v1/balances?currency=USD&cursor=n&limit=1000", server.seen()[1].target)
}
