package domain_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// The hashes in this file were computed outside Go, from the formulas in docs/idempotency.md.
// If one no longer matches, keys that are in use would be taken for new ones: mend the code, never the test.

var (
	tenant  = domain.TenantID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	payment = domain.PaymentID{16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}
	opening = domain.OperationID(payment)

	fullCreate = domain.CreatePayment{
		Amount: 1000, Currency: "USD", Processor: "external", Capture: domain.CaptureManual, Account: "shop",
		PaymentMethod: "tok_1", Reference: "order-1", ProcessorReference: "ch_1", Description: "Café",
		Metadata: domain.Metadata{"b": "2", "a": ""}, ExpiresAt: new(time.Date(2027, 1, 9, 12, 0, 0, 123456789, time.UTC)),
	}
	fullCapture = domain.Capture{Amount: 400, Final: true, ProcessorReference: "ch_2"}
	fullVoid    = domain.Void{ProcessorReference: "ch_3"}
	fullRefund  = domain.Refund{Amount: 300, Reason: "broken", ProcessorReference: "re_1"}

	stripeCreate = domain.CreatePayment{
		Amount: 1000, Currency: "USD", Processor: "stripe", Description: "Café", Customer: "cus_1", ReturnURL: "https://shop.example/back",
	}
	fullDispute = domain.RecordDispute{DisputeReport: domain.DisputeReport{
		Reference: "dp_1", Status: "lost", Currency: "usd", Movements: []domain.Movement{{ID: "m1", Amount: -700, Fee: 15}, {ID: "m2", Amount: 100}},
	}}
	fullReverse = domain.Reverse{Target: opening, Reason: "closed account", ProcessorReference: "rv_1"}
	fullResolve = domain.Resolve{Target: opening, Outcome: "succeeded", Reason: "on the statement", ProcessorReference: "ch_4"}
	fullObserve = domain.Observe{Target: opening, Reason: "a ticket"}

	feeAndTax    = domain.Splits{{Account: "fee", Amount: 30}, {Account: "tax", Amount: 20}}
	splitSale    = domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "external", Splits: feeAndTax, Metadata: domain.Metadata{"a": "1"}}
	splitCapture = domain.Capture{Amount: 400, Final: true, ProcessorReference: "ch_2", Splits: feeAndTax}
	splitRefund  = domain.Refund{Amount: 300, Reason: "broken", ProcessorReference: "re_1", Splits: feeAndTax}

	fullOpen = domain.OpenAccount{
		Name: "shop", Type: domain.Revenue, Metadata: domain.Metadata{"a": "1"},
		Overdraft: domain.Overdraft{Limits: map[domain.Currency]domain.Amount{"USD": 5000, "EUR": 1}},
	}
	fullChange   = domain.ChangeAccount{Name: "shop", Overdraft: &domain.Overdraft{Unlimited: true}, Frozen: new(true), Reason: "a review"}
	fullTransfer = domain.Transfer{
		From: "shop", To: "main", Amount: 1000, Currency: "usd", Splits: feeAndTax, Reference: "order-1", Metadata: domain.Metadata{"a": "1"},
	}
	fullHold        = domain.Hold{Transfer: fullTransfer, ExpiresAt: new(deadline)}
	fullHoldCapture = domain.CaptureHold{Amount: 400, Final: true, Splits: feeAndTax}
	fullPayout      = domain.Payout{
		Account: "shop", Amount: 1000, Currency: "usd", Processor: "external", Destination: "ba_1",
		Reference: "week-1", ProcessorReference: "po_1", Metadata: domain.Metadata{"a": "1"},
	}
	fullAdjust = domain.Adjust{
		Postings: []domain.Posting{{Debit: "fees:bank", Credit: "shop", Amount: 5, Currency: "usd"}, {Debit: "shop", Credit: "main", Amount: 7, Currency: "JPY"}},
		Reason:   "a typo", EffectiveAt: new(deadline), Corrects: opening,
	}
)

func TestOperationIDsNeverChange(t *testing.T) {
	t.Parallel()
	for want, command := range map[string]domain.Keyed{
		"op_6561e0a6e60d8761844b3424beb67105": domain.CreatePayment{},
		"op_870d5dc49a2c86d38e8eddd52a702797": domain.Capture{},
		"op_b655fed2a0d480888c42ac399c399d7f": domain.Void{},
		"op_b8449ec32f778128898fb12590b55a06": domain.Refund{},
		"op_9175a04d752789c8bfeff356213cbc77": domain.Expire{Processor: "external"},
		"op_ec1d1fa36bd58411b20569cf72078e50": domain.RecordDispute{},
		"op_a1b3c95512f88544b3d01c3a38ca0bc3": domain.Reverse{},
		"op_dbfbe2c0274d8143bcafba8696304e35": domain.Resolve{},
		"op_aad618eac68a8c26bb646d1e4d7fc5e7": domain.Observe{},
		"op_4543933c40e78233b1579d1277722f0b": domain.OpenAccount{},
		"op_a150a23c508c8500af530122568880f4": domain.ChangeAccount{},
		"op_9a8b26fb3b58834b98cb424953bc58c4": domain.Transfer{},
		"op_6fc6aa86fa1b8873b2d18a9379cba0d0": domain.Hold{},
		"op_4ad56a14aab1833ba45b265af315605f": domain.CaptureHold{},
		"op_7a5903afb34883489909ce7c04c84dfd": domain.VoidHold{},
		"op_24ae3320707a86738e3cf98b365d5dc0": domain.Payout{},
		"op_d5449e680d26829385b6630cd1ff5975": domain.Adjust{},
	} {
		assert.Equal(t, want, domain.IdempotencyKey("order-1").Operation(tenant, command.Scope()).String(), command.Scope())
	}
}

func TestOtherDerivedIDsNeverChange(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "name_3dd36023c6628d18ab6c2ecc1b7154e9", domain.TenantName("demo").Subject().String())
	assert.Equal(t, "key_cdf5852118db8c5095ba117e09918cf9", domain.KeySecretOf([24]byte{0xab}).ID().String())
	assert.Equal(t, "prc_068fe079313c8ef1aa593fe2ba8626d6", bank.Subject(tenant).String())
	assert.Equal(t, "acc_282e46a12e0b86c895ccd21c2d0d7b5e", domain.MainAccount.Subject(tenant).String())
	assert.Equal(t, "acc_a70ffbccf13383aca659a97b01b34777", domain.Account("seller:1").Subject(tenant).String())
	assert.Equal(t, "hld_101112131415061718191a1b1c1d1e1f", domain.HoldID(domain.Companion(opening)).String())
	assert.Equal(t, "pwh_4bf84c4f643286baaf9dac37860e2881", bank.Webhook(tenant, "evt_1").String())
	assert.Equal(t, "op_3e8aa3ea7ea781878156453a889f29eb", bank.OutsideRefund(tenant, "re_1").String())
	events := domain.Record(domain.Header{ID: domain.EventID(payment)}, &domain.KeyRevoked{}, &domain.KeyRevoked{})
	assert.Equal(t, "bc891bac-ed5f-8bef-b4f1-f153d8be9109", events[1].ID.String())
}

func TestFingerprintsNeverChange(t *testing.T) {
	t.Parallel()
	for want, command := range map[string]domain.Keyed{
		"e02afaa678fa2f9a433e655d98868f60": sale,
		"bfc71e3bf4afc3f28485bad6afb907c3": fullCreate,
		"1c03348fe73501ea4a74bdd4cc5d9424": domain.Capture{Amount: 400},
		"51254ce369bb7b482e034b2a22f64c89": fullCapture,
		"f2464b6075f64c794ecb0343c7807ca3": domain.Void{},
		"3e1cedb0ccad18b178c06351635c74f6": fullVoid,
		"327e0ab096bb74a714db6db83abe1562": fullRefund,
		"f295c3c87401693f49f92a02e4c9c52f": stripeCreate,
		"55c9f343ae89c384a9c0573eed2eaf05": fullDispute,
		"9d8630a50e6c20fa74eda18496766540": fullReverse,
		"5e94d642009fc63d98ed10c4f7a8f19d": fullResolve,
		"97fef2b4737917cb5c2d72e3750abf6f": fullObserve,
		"687e454907ada8eabfb931b2a097e746": splitSale,
		"ce41135207b4ccab7d97ec49c3628b3e": splitCapture,
		"1aaf7358ba5ba1d97ec91a098bb44067": splitRefund,
		"60a22c239f4b7b87d6c55f2763b6db01": domain.OpenAccount{Name: "shop", Type: domain.Liability},
		"443c2a8639e740b0431d1d4c7b85f8fe": fullOpen,
		"95a6cb5729fe844389d4efbd09737c0d": fullChange,
		"dd132119f41b975a00e65f964ce8fd03": domain.ChangeAccount{Name: "shop", Overdraft: &domain.Overdraft{}, Frozen: new(false)},
		"ca5631b5776a7eea56ba2597d5c4e80e": fullTransfer,
		"7fd40c8debef980403aed6413b063e0e": fullHold,
		"6f31f150432e589b095454b3d9655337": fullHoldCapture,
		"152fcd221bbd85f008572d548f14e77a": fullPayout,
		"5c147e383a0396d66fd9fa9e355020f0": fullAdjust,
	} {
		assert.Equal(t, want, fmt.Sprintf("%x", domain.FingerprintOf(payment, command)), "%+v", command)
	}
	assert.Equal(t, domain.FingerprintOf(payment, domain.Void{}), domain.FingerprintOf(payment, domain.VoidHold{}))
}

func fingerprintOfBody(t *testing.T, body string) domain.Fingerprint {
	t.Helper()
	var command domain.CreatePayment
	require.NoError(t, json.Unmarshal([]byte(body), &command))
	return domain.FingerprintOf(payment, command)
}

func TestFingerprintIgnoresSpelling(t *testing.T) {
	t.Parallel()
	for _, pair := range [][2]string{
		{`{"amount":1,"currency":"USD"}`, `{ "currency": "usd", "amount": 1 }`},
		{`{}`, `{"capture":"automatic","account":"main","reference":"","metadata":{},"expires_at":null}`},
		{`{"metadata":{"a":"1","b":"é"}}`, `{"metadata":{"b":"\u00e9","a":"1"}}`},
		{`{"expires_at":"2027-01-09T12:00:00Z"}`, `{"expires_at":"2027-01-09T13:00:00.000+01:00"}`},
	} {
		assert.Equal(t, fingerprintOfBody(t, pair[0]), fingerprintOfBody(t, pair[1]), pair)
	}
}

func TestFingerprintTellsRequestsApart(t *testing.T) {
	t.Parallel()
	seen := map[domain.Fingerprint]string{domain.FingerprintOf(domain.PaymentID{1}, domain.CreatePayment{}): "another payment"}
	for _, body := range []string{
		`{}`, `{"amount":1}`, `{"amount":10}`, `{"currency":"USD"}`, `{"currency":"EUR"}`, `{"currency":"uſd"}`,
		`{"reference":"a"}`, `{"reference":"A"}`, `{"reference":"a "}`, `{"description":"a"}`, `{"processor_reference":"a"}`,
		`{"reference":"adescriptionb"}`, `{"reference":"a","description":"b"}`,
		`{"metadata":{"a":""}}`, `{"metadata":{"a":"bc"}}`, `{"metadata":{"ab":"c"}}`, `{"metadata":{"reference":"a"}}`,
		`{"expires_at":"1970-01-01T00:00:00Z"}`, `{"expires_at":"1970-01-01T00:00:00.000001Z"}`,
	} {
		fingerprint := fingerprintOfBody(t, body)
		assert.Empty(t, seen[fingerprint], body)
		seen[fingerprint] = body
	}
}

// This also fails for a field that is added to a command and forgotten in its fingerprint.
func TestFingerprintCoversEveryField(t *testing.T) {
	t.Parallel()
	create := fullCreate
	create.Customer, create.ReturnURL, create.Splits = stripeCreate.Customer, stripeCreate.ReturnURL, feeAndTax
	for _, full := range []domain.Keyed{
		create, splitCapture, fullVoid, splitRefund, fullDispute, fullReverse, fullResolve, fullObserve,
		fullOpen, fullChange, fullTransfer, fullHold, fullHoldCapture, fullPayout, fullAdjust,
	} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(full)) {
			if field.Name == "Sighting" {
				continue // the processor's word, which may differ on a repeat
			}
			without := reflect.New(reflect.TypeOf(full)).Elem()
			without.Set(reflect.ValueOf(full))
			without.FieldByIndex(field.Index).SetZero()
			assert.NotEqual(t, domain.FingerprintOf(payment, full), domain.FingerprintOf(payment, without.Interface().(domain.Keyed)),
				"%T.%s", full, field.Name)
		}
	}
}

func TestKeysArePrintableASCII(t *testing.T) {
	t.Parallel()
	for key, valid := range map[string]bool{
		"! ~": true, strings.Repeat("k", 255): true, strings.Repeat("k", 256): false, "": false, "a\tb": false, "\x7f": false, "é": false,
	} {
		assert.Equal(t, valid, domain.IdempotencyKey(key).Validate() == nil, "%q", key)
	}
}
