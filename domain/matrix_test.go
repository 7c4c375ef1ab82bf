package domain_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestTheManualHasTheStateMatrix(t *testing.T) {
	t.Parallel()
	part, refund := domain.Capture{Amount: 400}, domain.Refund{Amount: 100}
	awaiting := commands{remoteSale, answer(domain.AwaitsCustomer)}
	columns := commands{domain.Capture{Amount: 100}, domain.Capture{Amount: 100, Final: true}, domain.Void{}, refund, domain.Expire{}}
	matrix := "| Status | Of 1000 | Capture 100 | Final capture 100 | Void | Refund 100 | Expiry |\n|---|---|---|---|---|---|---|\n"
	for _, row := range []struct {
		note  string
		given commands
		now   time.Time
	}{
		{"none captured", commands{authorize}, noon},
		{"none captured, past `expires_at`", commands{authorize}, deadline},
		{"400 captured", commands{authorize, part}, noon},
		{"400 captured, past `expires_at`", commands{authorize, part}, deadline},
		{"all captured", commands{sale}, noon},
		{"400 captured, the rest released", commands{authorize, part, domain.Void{}}, noon},
		{"400 captured, 100 refunded", commands{authorize, part, refund}, noon},
		{"all captured, 900 refunded", commands{sale, domain.Refund{Amount: 900}}, noon},
		{"all refunded", commands{sale, domain.Refund{Amount: 1000}}, noon},
		{"all released", commands{authorize, domain.Void{}}, noon},
		{"all released", commands{authorize, domain.Expire{}}, deadline},
		{"a sale is open", commands{remoteSale}, noon},
		{"a sale's outcome is not known", inDoubt, noon},
		{"a sale awaits the customer", awaiting, noon},
		{"a sale awaits the customer, past `expires_at`", awaiting, deadline},
		{"the processor said no", commands{remoteSale, answer(domain.Declined)}, noon},
		{"a capture of 400 is open", then(authorized, part), noon},
		{"a void is open", then(authorized, domain.Void{}), noon},
		{"all captured, a refund of 950 is open", then(paid, domain.Refund{Amount: 950}), noon},
	} {
		cells := []string{string(after(t, row.given...).Payment.Status), row.note}
		for _, command := range columns {
			cells = append(cells, outcome(after(t, row.given...), command, row.now))
		}
		matrix += "| " + strings.Join(cells, " | ") + " |\n"
	}

	manual, err := os.ReadFile("../docs/payments.md")
	require.NoError(t, err)
	if !strings.Contains(string(manual), "\n\n"+matrix+"\n") {
		t.Errorf("docs/payments.md differs from the code, whose matrix is\n%s", matrix)
	}
}

func outcome(s *story, command any, now time.Time) string {
	s.now = now
	events, err := s.try(command)
	if errors.Is(err, domain.ErrInProgress) {
		return "wait"
	} else if err != nil {
		require.ErrorIs(s.t, err, domain.ErrNothingToExpire)
		return "–"
	}
	if code := lastStep(events).Operation.Refusal.Code; code != "" {
		return fmt.Sprintf("`%s`", code)
	}
	if s.latest().Status.Open() {
		s.do(answer(domain.Done))
	}
	return "→ " + string(s.Payment.Status)
}
