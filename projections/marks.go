package projections

import (
	"slices"
	"strings"

	"daybook/domain"
)

// Mark says that a span has a row with some value in a column. It stands in for an
// index on a column that has few values, to which every payment would have to add.
type Mark struct {
	Model         Name
	Column, Value string
}

// String is the form in which a mark is stored.
func (m Mark) String() string { return string(m.Model) + " " + m.Column + " " + m.Value }

// MarshalText implements encoding.TextMarshaler.
func (m Mark) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// marks are in the order of their first appearance.
type marks []Mark

func parseMarks(stored []string) marks {
	parsed := make(marks, len(stored))
	for i, text := range stored {
		parts := strings.SplitN(text, " ", 3)
		parsed[i] = Mark{Name(parts[0]), parts[1], parts[2]}
	}
	return parsed
}

func (m *marks) add(model Name, column, value string) {
	if mark := (Mark{model, column, value}); !slices.Contains(*m, mark) {
		*m = append(*m, mark)
	}
}

// note adds the marks of the rows that have the event's position.
func (m *marks) note(event *logged) {
	fact, ok := event.Fact.(domain.MoneyFact)
	if !ok {
		return
	}
	step := fact.Common()
	if domain.EventID(step.Operation.ID) == event.ID {
		m.add(Operations, "type", string(step.Operation.Type))
	}
	if step.Terms != nil {
		m.add(Payments, "currency", string(step.Operation.Currency))
		if step.Terms.Account == domain.MainAccount { // the others have an index
			m.add(Payments, "account", string(domain.MainAccount))
		}
	}
	if debit := step.Debit(); debit != nil && event.Subject.IsAccount() {
		m.add(Debits, "currency", string(debit.Currency))
	}
	for _, posting := range step.Postings {
		m.add(Entries, "currency", string(posting.Currency))
	}
}
