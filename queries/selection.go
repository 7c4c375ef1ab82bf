package queries

import (
	"strconv"
	"strings"
	"time"

	"daybook/eventstore/database"
)

// selection builds a query of one tenant's rows.
// Values only ever enter it as parameters.
type selection struct {
	view       View
	conditions []string
	args       []any
}

func of(view View) *selection {
	s := &selection{view: view}
	return s.where("tenant = ?", database.UUID(view.Tenant))
}

// where adds a condition, in which each ? stands for the next value.
func (s *selection) where(condition string, values ...any) *selection {
	for _, value := range values {
		s.args = append(s.args, value)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(s.args)), 1)
	}
	s.conditions = append(s.conditions, condition)
	return s
}

// when adds a condition for a filter that was given.
func (s *selection) when(given bool, condition string, values ...any) *selection {
	if given {
		s.where(condition, values...)
	}
	return s
}

// equal filters on a column, unless the value is empty.
func (s *selection) equal(column, value string) *selection {
	return s.when(value != "", column+" = ?", value)
}

// Period runs from one time up to, but without, another. A zero time leaves that end open.
type Period struct{ From, To time.Time }

func (s *selection) during(column string, period Period) *selection {
	return s.when(!period.From.IsZero(), column+" >= ?", period.From).when(!period.To.IsZero(), column+" < ?", period.To)
}

// id filters on a column, unless the ID is zero.
func (s *selection) id(column string, id [16]byte) *selection {
	return s.when(id != [16]byte{}, column+" = ?", database.UUID(id))
}
