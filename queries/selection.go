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
	// source, if set, is a subquery that takes the place of the read model's table.
	source string
	route
}

func of(view View) *selection {
	s := &selection{view: view, route: route{high: endOfLog}}
	return s.where("tenant = ?", database.UUID(view.Tenant))
}

// where adds a condition, in which each ? stands for the next value.
func (s *selection) where(condition string, values ...any) *selection {
	s.conditions = append(s.conditions, s.bind(condition, values...))
	return s
}

// bind makes parameters of the values, and returns the SQL with their numbers. The tenant is $1.
func (s *selection) bind(sql string, values ...any) string {
	for _, value := range values {
		s.args = append(s.args, value)
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(len(s.args)), 1)
	}
	return sql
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
