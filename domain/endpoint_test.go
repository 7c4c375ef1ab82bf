package domain_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

var (
	hook         = domain.EndpointID(payment)
	hookDelivery = domain.DeliveryID{Event: domain.EventID{0xe0}, Endpoint: hook}
	createHook   = domain.CreateEndpoint{URL: "https://user:hush@shop.example:8443/hush?hush", Types: []domain.EventType{"payout.paid", "hold.placed"}}
	changeHook   = domain.ChangeEndpoint{URL: new(domain.EndpointURL("https://new.example/hush")), Types: &[]domain.EventType{}, Disabled: new(false)}
	replayOne    = domain.ReplayDelivery{Delivery: hookDelivery, Reason: "a ticket"}
	replayMany   = domain.ReplayFailures{Endpoint: hook, From: noon, To: deadline, Reason: "an outage"}
)

// afterHook runs requests on one endpoint, each with a vault entry of its own.
func afterHook(t *testing.T, requests ...domain.EndpointRequest) *story {
	t.Helper()
	s := after(t)
	for i, request := range requests {
		require.NoError(t, request.Validate())
		s.do(domain.EndpointCommand{Endpoint: hook, Request: request, Entry: domain.VaultEntry{byte(i + 1)}})
	}
	return s
}

func samplesOfEndpoints(t *testing.T) []domain.Event {
	t.Helper()
	return slices.Concat(
		afterHook(t, createHook, domain.EndpointGone{Revision: 1}, changeHook, domain.RotateSecret{}, domain.DeleteEndpoint{}).events,
		after(t, replayOne).events, after(t, replayMany).events,
	)
}

func TestEndpointHashesNeverChange(t *testing.T) {
	t.Parallel()
	var got []string
	for _, request := range []domain.Keyed{
		createHook, changeHook, domain.RotateSecret{}, domain.DeleteEndpoint{}, domain.EndpointGone{Revision: 1}, replayOne, replayMany,
	} {
		key, scope := domain.IdempotencyKey("order-1"), request.Scope()
		got = append(got, fmt.Sprintf("%s %x", key.Operation(tenant, scope), domain.FingerprintOf(key.Salt(hook, scope), request)))
	}
	assert.Equal(t, []string{
		"op_5b39603953dd86b4b9a46f5ca6a1e70a 8f2387b0581d8a47a23faa60b3e41e1d",
		"op_7c506edd123c863890d5fa5884420476 a6bd336e9ec87293c2f7838472d4369e",
		"op_c051840c00128d94b1fe1c7b937f4319 0130d6e2d81d2e93966ee80ef60dba7a",
		"op_b0457184d78b8bc6a1e6e40552631697 e8e73e2d2972a67725a45d3418c278d2",
		"op_34bf16c039608ca7a58ca4cbb1dc5447 9a810c8ed1be69a387c7e97803254460",
		"op_dc04e3226cf28de490f78a9ff9282498 9cf6ca326410f47c4bd25fab7e358142",
		"op_9c8da4172a138fe2ab410def96162a9d cc78cdddfdd5ce30abc62f3d97404de0",
		"whs_4b731bbcf1bb8a13bf836aceb5fdb1f7",
	}, append(got, domain.EndpointsOf(tenant).String()))
}

func TestEndpointFingerprintsIgnoreSpelling(t *testing.T) {
	t.Parallel()
	respelt := domain.CreateEndpoint{URL: createHook.URL, Types: []domain.EventType{"hold.placed", "payout.paid", "hold.placed"}}
	assert.Equal(t, domain.FingerprintOf(hook, createHook), domain.FingerprintOf(hook, respelt))
	assert.Equal(t, domain.FingerprintOf(hook, domain.RotateSecret{}), domain.FingerprintOf(hook, domain.RotateSecret{OverlapSeconds: new(int64(86400))}))
}

func TestOnlyAnEndpointsOriginIsStored(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "https://shop.example:8443", afterHook(t, createHook).Endpoint(hook).Origin)
	for _, event := range samplesOfEndpoints(t) {
		stored, err := event.Encode()
		require.NoError(t, err)
		assert.NotContains(t, string(stored), "hush")
	}
}

func TestAnOldSecretSignsUntilItsOverlapEnds(t *testing.T) {
	t.Parallel()
	endpoint, end := afterHook(t, createHook, domain.RotateSecret{}).Endpoint(hook), noon.Add(domain.DefaultOverlap)
	assert.Equal(t, []domain.VaultEntry{{2}, {1}}, endpoint.Secrets(end.Add(-time.Microsecond)))
	assert.Equal(t, []domain.VaultEntry{{2}}, endpoint.Secrets(end))

	endpoint = afterHook(t, createHook, domain.RotateSecret{}, domain.RotateSecret{OverlapSeconds: new(int64)}).Endpoint(hook)
	assert.Equal(t, []domain.VaultEntry{{3}}, endpoint.Secrets(noon))
}

func TestALate410DoesNotDisableAChangedEndpoint(t *testing.T) {
	t.Parallel()
	assert.Equal(t, domain.Disabled, afterHook(t, createHook, domain.EndpointGone{Revision: 1}).Endpoint(hook).Status)
	assert.Equal(t, domain.Enabled, afterHook(t, createHook, changeHook, domain.EndpointGone{Revision: 1}).Endpoint(hook).Status)
}
