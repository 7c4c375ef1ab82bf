package console

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestTypedAmounts(t *testing.T) {
	for currency, amounts := range map[domain.Currency]map[string]domain.Amount{
		"USD": {"1": 100, "1.5": 150, "0.29": 29, "19.99": 1999, "1,234.50": 123_450, "9999999999999.99": domain.MaxAmount},
		"JPY": {"500": 500},
		"KWD": {"1.234": 1234, "0.001": 1},
	} {
		for text, want := range amounts {
			got, err := parseAmount(text, currency)
			require.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	for currency, texts := range map[domain.Currency][]string{
		"USD": {"", "0", "0.00", "-1", "+1", "1,50", "1,000", "1.000", "1.005", "1.", ".5", "1e3", "1 000", "1.000,50", "12,34.50", "١", "10000000000000", "99999999999999999999"},
		"JPY": {"1.0", "1.000", "1,000"},
		"KWD": {"1,234", "1.2345"},
	} {
		for _, text := range texts {
			_, err := parseAmount(text, currency)
			assert.ErrorContains(t, err, "amount ", "%q in %s", text, currency)
		}
	}
}

func TestShownAmounts(t *testing.T) {
	assert.Equal(t, "−0.05", amountIn(-5, "USD").Figure)
	assert.Equal(t, "−100,000", amountIn(-100_000, "JPY").Figure)
	assert.Equal(t, "1,234.567", amountIn(1_234_567, "KWD").Figure)
	assert.Equal(t, "184,467,440,737,095,516.16", totalIn(*new(big.Int).Lsh(big.NewInt(1), 64), "EUR").Figure)
}
