package reconcile_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func strayNamedLater(t *testing.T, s *shop) {
	sale := func(id string) string { return header + id + ",payment,2027-01-05,ch_1,USD,10.00,0.59,\n" }
	s.load("external", sale(""))
	s.sell()
	assert.Equal(t, counts{0, 0, 0, 1}, s.load("external", sale("named")))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
	require.Equal(t, 1, s.explain(sale("")))
	assert.Equal(t, []domain.DiscrepancyKind{domain.SettledTwice}, s.open())
	assert.EqualValues(t, 941, s.Balance("processor:external"))
}

func TestALookalikeIsFoundHoweverOld(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := openShop(t, in, in.NewTenant(t), in.Start(t))
	const since = 5001
	fees := func(at string, count int) string {
		return header + strings.Repeat(",fee,2027-"+at+",,USD,-0.01,,\n", count)
	}
	s.load("external", fees("01-05 10:00", 1))
	require.Equal(t, counts{0, since, 0, 0}, s.load("external", fees("02-05 10:00", since)))
	assert.Equal(t, counts{0, 0, 0, 1}, s.load("external", fees("01-05 11:00", 1)))

	refusal := s.Send(upload("external", fees("02-05 11:00", since)))
	assert.Equal(t, http.StatusBadRequest, refusal.Status)
	assert.Contains(t, refusal.Body, "may repeat more than 5000 lines")
	assert.EqualValues(t, 1+since, s.Balance("fees:external"))
}
