package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"daybook/commands/processor/gateway"
	"daybook/commands/settlement"
	"daybook/domain"
)

const (
	// muteProcessor answers with nothing, which leaves an operation for an operator to resolve.
	muteProcessor = "mute"
	settledEvery  = 100
)

// timeRoutes times every route on the large ledger.
func (w *workloads) timeRoutes(ctx context.Context) error {
	if err := w.storeDebits(ctx); err != nil {
		return err
	}
	listener, secret := httptest.NewServer(new(receiver)), gateway.NewSecret()
	defer listener.Close()
	secretFile, err := w.daybook.writeSecret(muteProcessor, secret)
	if err != nil {
		return err
	}
	if err := w.daybook.addProcessor(ctx, muteProcessor, listener.URL, secretFile); err != nil {
		return err
	}
	values, err := w.tourValues(ctx)
	if err != nil {
		return err
	}
	values["receiver"], values["apiKey"] = listener.URL, w.daybook.apiKey
	t := w.newTour(values)
	if err := t.take(ctx, slices.Concat(historyVisits, exportVisits, moneyVisits, settlementVisits, webhookVisits)); err != nil {
		return err
	}
	notice, err := signedNotice(secret)
	if err != nil {
		return err
	}
	if err := t.take(ctx, append([]visit{notice}, consoleVisits...)); err != nil {
		return err
	}
	return t.noteOmissions(ctx)
}

func (w *workloads) storedOperation(n int64) domain.OperationID {
	return domain.IdempotencyKey(storedKey(n)).Operation(w.daybook.tenant, domain.ScopePayment)
}

func (w *workloads) tourValues(ctx context.Context) (map[string]string, error) {
	middle := w.Stored/2 + int64(len(oddPayments))
	id := w.storedOperation(middle)
	var payment domain.Payment
	if err := get(ctx, w.daybook, "/v1/payments/"+domain.PaymentID(id).String(), &payment); err != nil {
		return nil, err
	}
	var file strings.Builder
	err := w.writeStoredLines(&file, 0)
	return map[string]string{
		"payment": payment.ID.String(), "event": domain.EventID(id).String(), "key": storedKey(middle),
		"time": payment.CreatedAt.UTC().Format(time.RFC3339Nano), "half": fmt.Sprint(middle), "settlement": file.String(),
	}, err
}

// writeStoredLines writes a settlement file for one stored payment in a hundred. Those for odd payments make discrepancies.
func (w *workloads) writeStoredLines(to io.Writer, first int64) error {
	line := domain.Line{Kind: domain.LinePayment, Gross: saleAmount, Fee: 59, Net: saleAmount - 59, Currency: "USD", Batch: "po_1", EffectiveAt: time.Now()}
	return settlement.Write(to, func(yield func(domain.Line) bool) {
		for n := first; n < w.Stored; n += settledEvery {
			if line.ID, line.Operation = storedKey(n), w.storedOperation(n); !yield(line) {
				return
			}
		}
	})
}

// signedNotice is a webhook from the mute processor.
func signedNotice(secret string) (visit, error) {
	const id, body = "notice-1", `{"operation_id":"re_1"}`
	key, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return visit{}, err
	}
	now := time.Now()
	signature, err := key.Sign(id, now, []byte(body))
	return visit{path: "/v1/processors/" + tenantName + "/" + muteProcessor + "/webhook", body: body, header: http.Header{
		standardwebhooks.HeaderWebhookID:        {id},
		standardwebhooks.HeaderWebhookTimestamp: {fmt.Sprint(now.Unix())},
		standardwebhooks.HeaderWebhookSignature: {signature},
	}}, err
}

// noteOmissions names the routes that the server describes and the tour has not visited.
func (t *tour) noteOmissions(ctx context.Context) error {
	text, err := t.daybook.text(ctx, "/openapi.yaml")
	if err != nil {
		return err
	}
	description, err := openapi3.NewLoader().LoadFromData([]byte(text))
	if err != nil {
		return err
	}
	for path, item := range description.Paths.Map() {
		for method := range item.Operations() {
			route := regexp.MustCompile("^" + method + " " + placeholder.ReplaceAllString(path, "[^/]+") + "$")
			if method != http.MethodHead && !slices.ContainsFunc(t.visited, route.MatchString) {
				t.report.note("Not timed: %s %s", method, path)
			}
		}
	}
	return nil
}
