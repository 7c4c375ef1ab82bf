package reports_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

func TestAsOfNowEqualsNoAsOf(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		s.adjust("main", "rent", 5000, nil)
		now := "&as_of=" + stamp(time.Now())
		for _, filter := range []string{"", "account=rent", "prefix=held:", "currency=kwd", "negative=true", "negative=false&currency=USD", "limit=1"} {
			require.NotEmpty(t, s.Balances(filter), filter)
			assert.Equal(t, s.Balances(filter), s.Balances(filter+now), filter)
		}
		assert.Equal(t, domain.Amount(-4100), s.Balance("rent"), "an expense is debit-normal")

		trial := rig.List[queries.TrialTotals](s.Client, "/v1/reports/trial-balance?"+now)
		require.Len(t, trial, 3)
		for _, totals := range trial {
			assert.Equal(t, totals.Debits, totals.Credits)
			assert.Equal(t, totals.DebitBalances, totals.CreditBalances)
		}
		assert.JSONEq(t, s.Must(rig.Get("/v1/reports/trial-balance")).Body, s.Must(rig.Get("/v1/reports/trial-balance?"+now)).Body)
		s.CheckBooks()
	})
}

func TestOpeningPlusEntriesEqualsClosing(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		entries := s.Entries("")
		for _, balance := range s.Balances("") {
			whole := s.checkStatement(balance.Account, "")
			assert.Equal(t, balance.Balance.Int64(), whole[balance.Currency], balance.Account)
			s.checkStatement(balance.Account, "&from="+stamp(entries[3].PostedAt)+"&to="+stamp(entries[len(entries)-2].PostedAt))
		}
		assert.Equal(t, http.StatusNotFound, s.Send(rig.Get("/v1/accounts/nobody/entries")).Status)
	})
}

// checkStatement follows the running balances through small pages, and returns the closing ones.
func (s *shop) checkStatement(account domain.Account, filter string) map[domain.Currency]int64 {
	s.t.Helper()
	path, running := "/v1/accounts/"+string(account)+"/entries?limit=3"+filter, map[domain.Currency]int64{}
	balances := rig.Read[queries.Statement](s.Client, path).Balances
	for _, balance := range balances {
		running[balance.Currency] = balance.Opening.Int64()
	}
	for _, line := range rig.List[queries.Line](s.Client, path) {
		running[line.Currency] += int64(line.Change)
		require.Equal(s.t, running[line.Currency], line.Balance.Int64(), path)
	}
	for _, balance := range balances {
		require.Equal(s.t, balance.Closing.Int64(), running[balance.Currency], path)
	}
	return running
}

func TestAMonthEndsInTheCallersZone(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in)
		s.backdate(
			soldAt(t, "2026-01-31T23:59:59.999999+05:45", 100), soldAt(t, "2026-02-01T00:00:00+05:45", 200),
			soldAt(t, "2026-02-01T00:00:00+05:30", 400), soldAt(t, "2026-01-31T23:59:59+01:00", 800),
			// This day has 23 hours in Berlin.
			soldAt(t, "2026-03-29T23:59:59+02:00", 1600), soldAt(t, "2026-03-30T00:00:00+02:00", 3200),
		)
		for zone, want := range map[string]string{"Asia/Kathmandu": "1.00", "Asia/Kolkata": "3.00", "Europe/Berlin": "15.00"} {
			assert.Equal(t, []string{want}, s.table("/v1/balances?account=main&as_of=2026-01-31&tz="+zone, "balance"), zone)
			assert.Equal(t, []string{"2026-01-31 " + want}, s.table("/v1/reports/daily?to=2026-01-31&tz="+zone, "date", "captured"), zone)
		}
		for _, list := range []string{"/v1/payments", "/v1/entries", "/v1/accounts/main/entries"} {
			assert.Equal(t, []string{"16.00"}, s.table(list+"?from=2026-03-29&to=2026-03-29&tz=Europe/Berlin", "amount"), list)
		}
		assert.Len(t, rig.List[queries.DailyTotals](s.Client, "/v1/reports/daily?tz=Europe/Berlin&limit=1"), 3)

		s.adjust("fees:external", "processor:external", 59, new(time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)))
		for basis, want := range map[string][2]string{"posted": {"0.00", "15.00"}, "effective": {"0.59", "15.59"}} {
			assert.Equal(t, want[:1], s.table("/v1/reports/daily?to=2026-01-31&basis="+basis, "fees"))
			assert.Equal(t, want[1:], s.table("/v1/reports/trial-balance?as_of=2026-01-31&tz=UTC&basis="+basis, "debits"))
		}
	})
}

func TestADayStartsAtItsFirstInstant(t *testing.T) {
	for name, tc := range map[string]struct{ zone, date, start string }{
		"midnight is skipped":  {"America/Havana", "2026-03-08", "2026-03-08T05:00:00Z"},
		"midnight comes twice": {"America/Havana", "2026-11-01", "2026-11-01T04:00:00Z"},
		"twice, in the east":   {"Asia/Amman", "2021-10-29", "2021-10-28T21:00:00Z"},
		"the day is skipped":   {"Pacific/Apia", "2011-12-30", "2011-12-30T10:00:00Z"},
	} {
		zone, err := time.LoadLocation(tc.zone)
		require.NoError(t, err)
		var day queries.Day
		require.NoError(t, day.UnmarshalText([]byte(tc.date)))
		assert.Equal(t, tc.start, day.Start(zone).UTC().Format(time.RFC3339), name)
	}
}

func TestUnsupportedQuestionsAreRefused(t *testing.T) {
	t.Parallel()
	s := openShop(t, rig.Install(t, rig.Postgres))
	for path, field := range map[string]string{
		"/v1/balances?as_of=2026-01-31":               "as_of",
		"/v1/balances?as_of=2026-02-30&tz=UTC":        "as_of",
		"/v1/balances?as_of=2026-01-31&tz=Mars/Gale":  "tz",
		"/v1/balances?as_of=2026-01-31&tz=Local":      "tz",
		"/v1/balances?basis=effective":                "basis",
		"/v1/payments?as_of=2026-01-31T00:00:00Z":     "as_of",
		"/v1/reports/daily?from=2026-01-31T00:01:00Z": "from",
		"/v1/reports/daily?cursor=yesterday":          "cursor",
		"/v1/reports/journal?debit_id=main":           "debit_id",
		"/v1/search":                                  "q",
	} {
		for _, request := range []rig.Request{rig.Get(path), asCSV(path)} {
			answer := s.Send(request)
			assert.Equal(t, http.StatusBadRequest, answer.Status, path)
			assert.Equal(t, field, answer.Field, path)
		}
	}
}
