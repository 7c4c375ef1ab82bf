package reports_test

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries/export"
	"daybook/test/rig"
)

func TestAmountsAreDecimalsInTheirCurrency(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		assert.Equal(t, []string{`12.34 USD [{"account":"seller","amount":2.05}]`, "1.234 KWD ", "80 JPY "}, s.table("/v1/payments", "amount", "currency", "splits"))
		assert.Equal(t, []string{"JPY 80 0 0 0", "KWD 1.234 0.000 0.000 0.000", "USD 12.34 0.34 1.00 0.15"},
			s.table("/v1/reports/daily?tz="+middayZone(), "currency", "captured", "refunded", "disputed", "fees"))
		assert.Equal(t, []string{"0.70 0.70", "-0.30 0.40"}, s.table("/v1/accounts/held:main/entries", "change", "balance"))

		s.Must(rig.Post("bo", "/v1/accounts", `{"name": "bo", "overdraft": {"JPY": 80, "KWD": 5}}`))
		assert.Equal(t, []string{`{"JPY":80,"KWD":0.005}`}, s.table("/v1/accounts?prefix=bo", "overdraft"))
	})
}

// middayZone is one in which the test does not run over midnight.
func middayZone() string {
	return strings.ReplaceAll(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12), "+", "%2B")
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	s := openShop(t, rig.Install(t, rig.Postgres))
	for i, text := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "'quoted"} {
		s.Must(rig.Create(fmt.Sprint(i), domain.CreatePayment{Amount: 1, Description: text}))
		assert.Equal(t, "'"+text, s.table("/v1/payments", "description")[0])
	}
	const awkward = "a,\"b\"\n=1"
	s.Must(rig.Create("awkward", domain.CreatePayment{Amount: 1, Description: awkward}))
	assert.Equal(t, awkward, s.table("/v1/payments", "description")[0])

	s.Must(rig.Open("-1"))
	s.adjust("-1", "main", 5, nil)
	assert.Equal(t, []string{"'-1 -0.05"}, s.table("/v1/balances?negative=true", "account", "balance"))
}

func TestHledgerArrivesAtTheSameBalances(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		s.Must(rig.Create("awkward", domain.CreatePayment{Amount: 1, ProcessorReference: "x\n    main  9 USD\n; date:never [1/99]"}))
		s.Must(rig.Open("-1.5::"))
		s.adjust("-1.5::", "main", domain.MaxAmount, new(time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)))
		journal := s.Must(rig.Get("/v1/reports/journal?tz=Asia/Tokyo")).Body

		for _, currency := range []domain.Currency{"JPY", "USD", "KWD"} {
			want := [][]string{{"account", "balance"}}
			for _, b := range s.Balances("currency=" + string(currency)) {
				if net := new(big.Int).Sub(&b.Debits.Int, &b.Credits.Int); net.Sign() != 0 {
					want = append(want, []string{string(b.Account), currency.Decimal(net) + " " + string(currency)})
				}
			}
			output, err := hledger(t, journal, "balance", "--flat", "--no-total", "--output-format=csv", "cur:"+string(currency))
			require.NoError(t, err, output)
			got, err := csv.NewReader(strings.NewReader(output)).ReadAll()
			require.NoError(t, err)
			assert.ElementsMatch(t, want, got)
		}
		_, err := hledger(t, journal+export.Unfinished, "balance")
		assert.Error(t, err)
	})
}

func hledger(t *testing.T, journal string, args ...string) (string, error) {
	t.Helper()
	program, err := exec.LookPath("hledger")
	require.NoError(t, err, "run .ci/install hledger")
	command := exec.CommandContext(t.Context(), program, append([]string{"--file=-"}, args...)...)
	command.Stdin = strings.NewReader(journal)
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestAnotherTenantSeesNothing(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		other, now := s.neighbour(), stamp(time.Now())
		for _, path := range []string{
			"/v1/payments", "/v1/payments?currency=USD&to=" + now, "/v1/operations?type=sale", "/v1/operations?debit_id=" + s.hold.String(),
			"/v1/transfers", "/v1/holds?currency=USD", "/v1/payouts", "/v1/disputes", "/v1/accounts?prefix=s", "/v1/events?type=hold.placed",
			"/v1/balances", "/v1/balances?as_of=" + now, "/v1/entries", "/v1/entries?payment_id=" + s.payment.ID.String(),
			"/v1/accounts/main/entries", "/v1/accounts/processor:external/entries", "/v1/reports/trial-balance", "/v1/reports/daily",
		} {
			assert.NotEmpty(t, s.table(path), path)
			assert.Empty(t, other.table(path), path)
			assert.Empty(t, rig.Read[struct {
				Data []any `json:"data"`
			}](other.Client, path).Data, path)
		}
		assert.Equal(t, "decimal-mark .\n", other.Must(rig.Get("/v1/reports/journal")).Body)
		for _, path := range []string{"/v1/accounts/seller/entries", rig.HoldPath(s.hold) + "/events", "/v1/payouts/" + s.payout.String() + "/events"} {
			assert.Equal(t, "not_found", other.Send(asCSV(path)).Code, path)
		}
	})
}
