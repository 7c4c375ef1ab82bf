package api

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// secret marks values in the seeds. An error may repeat it only from a field's name.
const secret = "§"

// decoding reads a body as one route does, and returns the fingerprint of what it accepts.
type decoding func(body []byte) (domain.Fingerprint, error)

// as takes, in known, what the route has from its path.
func as[R domain.Keyed](known R) decoding {
	return func(body []byte) (none domain.Fingerprint, err error) {
		request := known
		if err = decodeBody(body, &request); err == nil {
			err = request.Validate()
		}
		if err != nil {
			return none, err
		}
		return domain.FingerprintOf([16]byte{}, request), nil
	}
}

const (
	notes    = `"reference":"§1","metadata":{"a":"§2","b":""}`
	splits   = `"splits":[{"account":"bo","amount":1},{"account":"cy","amount":2}]`
	transfer = `"from":"main","to":"ann","amount":100,"currency":"USD",` + splits + `,` + notes
	postings = `"postings":[{"debit":"main","credit":"ann","amount":5,"currency":"EUR"}]`
	because  = `"reason":"§3"`
)

var decodings = []struct {
	decode  decoding
	example string
}{
	{as(domain.CreatePayment{}), `{"amount":100,"currency":"usd","processor":"external","capture":"manual","account":"ann","description":"§",` +
		`"payment_method":"§","expires_at":"2030-01-31T12:00:00+01:00",` + splits + `,` + notes + `}`},
	{as(domain.Transfer{}), `{` + transfer + `}`},
	{as(domain.Capture{}), `{"amount":1,"final":true,"processor_reference":"§"}`},
	{as(domain.Refund{}), `{"amount":1,` + because + `}`},
	{as(domain.Void{}), `{"processor_reference":"§"}`},
	{as(domain.RecordDispute{}), `{"reference":"§","status":"open","currency":"USD","movements":[{"id":"§","amount":-5,"fee":1}]}`},
	{as(domain.Hold{}), `{` + transfer + `,"expires_at":"2030-01-31T12:00:00.5Z"}`},
	{as(domain.CaptureHold{}), `{"amount":1,"final":false}`},
	{as(domain.VoidHold{}), `{}`},
	{as(domain.Payout{}), `{"account":"ann","amount":1,"currency":"JPY","processor":"bank","destination":"§",` + notes + `}`},
	{as(domain.OpenAccount{}), `{"name":"ann","type":"liability","overdraft":{"USD":500,"eur":0},"metadata":{"a":"§"}}`},
	{as(domain.ChangeAccount{Name: "ann"}), `{"overdraft":"unlimited","frozen":true,` + because + `}`},
	{as(domain.Adjust{}), `{` + postings + `,` + because + `,"effective_at":"2026-01-31T12:00:00Z","corrects":"` + domain.OperationID{1}.String() + `"}`},
	{as(domain.Reverse{}), `{` + because + `}`},
	{as(domain.Resolve{}), `{"outcome":"failed",` + because + `}`},
	{as(domain.Observe{}), `{` + because + `}`},
	{as(domain.ResolveDiscrepancy{}), `{` + postings + `,` + because + `}`},
	{as(domain.CreateEndpoint{}), `{"url":"https://shop.example/hook","types":["payment.captured"]}`},
	{as(domain.ChangeEndpoint{}), `{"url":"https://shop.example/hook","types":[],"disabled":true}`},
	{as(domain.RotateSecret{}), `{"overlap_seconds":60}`},
	{as(domain.DeleteEndpoint{}), ``},
	{as(domain.ReplayFailures{}), `{"from":"2026-01-01T00:00:00Z","to":"2026-02-01T00:00:00Z",` + because + `}`},
	{as(domain.ReplayDelivery{}), `{` + because + `}`},
}

// spoilt yields an example with each of its values in turn replaced by each of a few wrong ones.
func spoilt(example string) (bodies []string) {
	for decoder := jsontext.NewDecoder(strings.NewReader(example)); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return bodies
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); strings.ContainsRune("{}[]", rune(token.Kind())) || (kind == '{' && length%2 == 1) {
			continue
		}
		end := int(decoder.InputOffset())
		start := end - len(token.String())
		if token.Kind() == '"' {
			start -= len(`""`)
		}
		for _, wrong := range []string{`"§"`, `null`, `-1`, `{"a":"§"}`, `["§"]`} {
			bodies = append(bodies, example[:start]+wrong+example[end:])
		}
	}
}

func TestEveryCommandsBodyIsFuzzed(t *testing.T) {
	require.Len(t, decodings, len(new(server).commandRoutes()))
	for _, d := range decodings {
		_, err := d.decode([]byte(d.example))
		require.NoError(t, err, d.example)
	}
}

func FuzzCommandBody(f *testing.F) {
	for i, d := range decodings {
		for _, body := range append(spoilt(d.example), d.example) {
			f.Add(uint8(i), []byte(body))
		}
	}
	f.Add(uint8(0), []byte(`{"`+strings.Repeat("x", 2000)+`":1}`))
	f.Add(uint8(0), []byte(`{"metadata":{"`+strings.Repeat("x", 2000)+`":null}}`))
	f.Add(uint8(0), []byte(`{"":1}`))
	f.Fuzz(func(t *testing.T, route uint8, body []byte) {
		decode := decodings[int(route)%len(decodings)].decode
		fingerprint, err := decode(body)
		if err != nil {
			requireBlame(t, body, err)
			return
		}
		respelt := jsontext.Value(bytes.Clone(body))
		if len(bytes.TrimSpace(body)) > 0 {
			require.NoError(t, respelt.Format(jsontext.ReorderRawObjects(true), jsontext.Multiline(true), jsontext.EscapeForHTML(true)), "it is not JSON")
		}
		again, err := decode(respelt)
		require.NoError(t, err)
		require.Equal(t, fingerprint, again)
	})
}

func FuzzBatch(f *testing.F) {
	const example = `{"commands":[{"idempotency_key":"§","path":"/v1/§","body":{"amount":1,"reason":"§"}},{"body":null}]}`
	for _, body := range append(spoilt(example), example, `{"commands":[{"body":`+strings.Repeat("[", 2000)+`}]}`, `{"commands":[{"body.":1}]}`) {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		items, err := decodeBatch(body)
		if err != nil {
			requireBlame(t, body, err)
			return
		}
		require.NotEmpty(t, items)
		require.LessOrEqual(t, len(items), maxBatchCommands)
		for _, text := range items {
			if item, err := decodeBatchItem(text); err != nil {
				requireBlame(t, text, err)
			} else {
				require.Contains(t, string(body), string(item.Body), "a command is passed on as it was sent")
			}
		}
	})
}

// requireBlame requires a short 400 that names a field and quotes no value.
func requireBlame(t *testing.T, body []byte, err error) {
	t.Helper()
	invalid, ok := errors.AsType[*domain.InvalidError](err)
	require.True(t, ok, "%v", err)
	require.NotEmpty(t, invalid.Field)
	require.Less(t, len(invalid.Error()), 1000)
	require.NotContains(t, invalid.Problem, secret)
	if strings.Contains(invalid.Field, secret) {
		require.True(t, slices.ContainsFunc(namesIn(body), func(name string) bool { return strings.Contains(name, secret) }), "%v", err)
	}
}

func namesIn(body []byte) (names []string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(bytes.TrimSpace(body)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return names
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 {
			names = append(names, token.String())
		}
	}
}
