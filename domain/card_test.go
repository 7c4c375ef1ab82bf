package domain_test

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

const (
	visa   = "4242424242424242"
	track1 = "%B4242424242424242^DOE/JANE^2712101000000000?"
	track2 = ";4242424242424242=27121010000000000?"
)

func rejectedAsCardData(err error) bool {
	invalid, ok := errors.AsType[*domain.InvalidError](err)
	return ok && invalid.CardData
}

func TestCardDataInProse(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		visa, "5555555555554444", "2223003122003222", "378282246310005", "6011111111111117", "3566002020360505", "6200000000000005",
		"4242 4242 4242 4242", "4242-4242-4242-4242", "4242.4242.4242.4242", "4242–4242–4242–4242", "4242 - 4242 - 4242 - 4242",
		"4242\u00a04242\u00a04242\u00a04242", "42424242 42424242", "3782 822463 10005", "3782-822463-10005", "3782 8224 6310 005",
		visa + " 12/27", visa + "|12|27|123", "4242 4242 4242 4242 1227 123", "4242-4242-4242-4242 12/27",
		"12/2027 4242 4242 4242 4242", "12/27 4242 4242 4242 4242", "INV-2027 4242 4242 4242 4242", "1234 " + visa,
		"VISA 4242 4242 4242 4242", "card:" + visa, "(" + visa + ")", "No." + visa, "paid by " + visa + ".Thanks",
		"?pan=" + visa + "&x=1", `{"n":"` + visa + `"}`, "first line\n" + visa, "卡号" + visa + "です",
		track1, track2, ";4000000000000000006=2712101?",
	} {
		assert.True(t, rejectedAsCardData(domain.Refund{Amount: 1, Reason: text}.Validate()), text)
	}
}

func TestLookalikesInProse(t *testing.T) {
	t.Parallel()
	for why, texts := range map[string][]string{
		"wrong check digit": {"4242424242424241", "4242 4242 4242 4241"},
		"no network's":      {"1234567812345670", "9999999999999995", "0000000000000000", "424242424242424"},
		"wrong length":      {"4222222222222", "42424242424242424242", "04242424242424242", "ending in 4242"},
		"a longer token":    {"INV-" + visa, "ch_" + visa, "a" + visa, visa + "f", "é" + visa, "0." + visa, visa + ".5", "4242-4242-4242-4242-4242"},
		"a longer number":   {"9400 4242 4242 4242 4242 00"},
		"a UUID":            {"42424242-4242-4242-8242-424242424242", "deadbeef-4242-4242-4242-4242deadbeef", "0a1b2c3d-0000-4000-4242-424242424242"},
		"an IBAN":           {"DE89 4242 4242 4242 4242 00", "DE89" + visa + "00", "KW81 CBKU 4242 4242 4242 4242 1234 56"},
		"a time":            {"2027-01-02T10:31:47.123456789Z", "20270102103147123", "1798885907123456", "2027-01-02 10:31:47 2027-01-03"},
		"separate numbers":  {"4242, 4242, 4242, 4242", "4242 and 4242 and 4242 and 4242"},
		"not a track":       {"2^10=1024", "1234567890123=1234567890123"},
	} {
		for _, text := range texts {
			assert.NoError(t, domain.Refund{Amount: 1, Reason: text}.Validate(), "%s: %s", why, text)
		}
	}
}

func TestMetadataKeysThatNameCardData(t *testing.T) {
	t.Parallel()
	for rejected, keys := range map[bool][]string{
		true:  {"cvv", "CVV2", "cvc", "card_cvc", "cvv_code", "Card Number", "creditCardNo", "cc_num", "pan", "security-code", "track2", "pin_block"},
		false: {"cvc_check", "card_brand", "card_last4", "tracking_number", "track", "soundtrack2", "japan", "account_number", "acc_no"},
	} {
		for _, key := range keys {
			command := sale
			command.Metadata = domain.Metadata{key: "123"}
			assert.Equal(t, rejected, rejectedAsCardData(command.Validate()), key)
		}
	}
}

func TestEveryFieldIsGuardedAndNothingIsEchoed(t *testing.T) {
	t.Parallel()
	for _, members := range []string{
		`"description":"` + visa + `"`, `"payment_method":"` + visa + `"`, `"account":"` + visa + `"`, `"processor":"` + visa + `"`,
		`"metadata":{"note":"` + visa + `"}`, `"metadata":{"` + visa + `":"x"}`, `"metadata":{"` + visa + `":null}`,
		`"reference":"` + track2 + `"`, `"processor_reference":"` + track1 + `"`,
	} {
		command := sale
		err := json.Unmarshal([]byte("{"+members+"}"), &command)
		if err == nil {
			err = command.Validate()
		}
		var invalid *domain.InvalidError
		require.ErrorAs(t, err, &invalid, members)
		assert.True(t, invalid.CardData, members)
		assert.NotContains(t, invalid.Error(), "4242", members)
	}
}

func TestReferencesMayBeAnyDigits(t *testing.T) {
	t.Parallel()
	command := sale
	command.Reference, command.ProcessorReference = visa, visa
	assert.NoError(t, command.Validate())
}
