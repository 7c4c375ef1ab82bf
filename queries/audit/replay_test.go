package audit_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/queries/audit"
)

func (s server) replay(h history, before time.Time) (audit.Books, error) {
	return audit.Replay(s.t.Context(), bytes.NewReader(s.export(h)), audit.Trust{}, before, nil)
}

func TestReplayNamesAnEventThatIsSignedAndWrong(t *testing.T) {
	t.Parallel()
	s, h := newServer(t), sales(t, 5)
	diverted, later := h.edited(3, `"credit":"main"`, `"credit":"thief"`), h.edited(3, `"version":1`, `"version":2`)
	require.NoError(t, s.verify(s.export(diverted), merkle.Checkpoint{}))
	require.NoError(t, s.verify(s.export(later), merkle.Checkpoint{}))

	_, err := s.replay(diverted, time.Time{})
	require.Error(t, err)
	assert.Regexp(t, `^line 4, event \S+: payment.captured breaks the ledger's rules: its postings`, err.Error())
	_, err = s.replay(later, time.Time{})
	require.ErrorIs(t, err, domain.ErrUnknownEvent)
	require.ErrorContains(t, err, "line 4")
}

func TestCompareAsOfATime(t *testing.T) {
	t.Parallel()
	books, err := newServer(t).replay(sales(t, 5), noon.Add(2*time.Second))
	require.NoError(t, err)
	const header, processor = "account,currency,debits,credits,balance\r\n", "processor:external,USD,20.00,0.00,20.00\r\n"
	for report, differences := range map[string]int{
		"\ufeff" + header + "main,USD,0,20,20.0\r\n" + processor:                0,
		header + "main,USD,0.00,20.01,20.01\r\n" + processor:                    1,
		header + "main,EUR,0.00,20.00,20.00\r\n" + processor:                    2,
		header + "main,USD,0,20,20\r\n" + processor + processor:                 1,
		`{"data":[],"next":"x"} {"data":[{"account":"main","currency":"USD"}]}`: 2,
	} {
		reported, next, err := audit.ReadBalances(strings.NewReader(report))
		require.NoError(t, err)
		assert.Empty(t, next)
		assert.Len(t, books.Compare(reported), differences, report)
	}
	for report, complaint := range map[string]string{
		header + "main,USD,0,20.001,20\r\n": `line 2: "20.001"`,
		"account;currency\r\n":              "lacks account",
		`{"code":"unauthorized"}`:           "not an answer",
	} {
		_, _, err := audit.ReadBalances(strings.NewReader(report))
		require.ErrorContains(t, err, complaint)
	}
}
