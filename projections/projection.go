// Package projections folds the log into PostgreSQL read models.
//
// Each read model is a table or a few in the schema daybook_read, with a checkpoint that moves
// in the same transaction. The tables hold nothing that the log does not, so they have no
// migrations: a changed definition gets a new version and is filled again.
package projections

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
)

// Name is a read model's, and its table's.
type Name string

// The read models.
const (
	Keys          Name = "keys"
	Events        Name = "events"
	Tree          Name = "tree"
	Payments      Name = "payments"
	Operations    Name = "operations"
	Entries       Name = "entries"
	Balances      Name = "balances"
	Summaries     Name = "summaries"
	Accounts      Name = "accounts"
	Debits        Name = "debits"
	Disputes      Name = "disputes"
	Discrepancies Name = "discrepancies"
	Agenda        Name = "agenda"
	Endpoints     Name = "endpoints"
	Lines         Name = "settlement_lines"
	Settlements   Name = "settlements"
)

// Names lists every read model.
func Names() []Name { return namesOf(all) }

// projection defines a read model. Its SQL names no schema, so that the
// same code fills the live table and a rebuild's.
type projection struct {
	name    Name
	version int
	create  string
	// annexes are its tables beside the one that has its name.
	annexes []Name
	// apply folds a batch of one or more whole commands in memory, and writes the result with a few set-based statements.
	apply func(ctx context.Context, tx pgx.Tx, batch []logged) error
}

// all is also the order in which a rebuild locks the tables. OperationsSQL must lock its two in that order, or they could deadlock.
var all = []projection{
	keys, events, tree, operations, payments, entries, balances, summaries, accounts, debits,
	disputes, discrepancies, agenda, endpoints, lines, settlements,
}

// onTables repeats a statement for each of the projection's tables, whose name takes the place of %s.
func (p projection) onTables(statement string) string {
	script := fmt.Sprintf(statement, p.name)
	for _, annex := range p.annexes {
		script += ";" + fmt.Sprintf(statement, annex)
	}
	return script
}

func namesOf(projections []projection) []Name {
	names := make([]Name, len(projections))
	for i, p := range projections {
		names[i] = p.name
	}
	return names
}

func named(names []Name) ([]projection, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("no read model is called %q; there are %v", name, Names())
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(p projection) bool { return !slices.Contains(names, p.name) }), nil
}

// logged is an event with its place in the log.
type logged struct {
	domain.Event
	position eventstore.Position
	stored   []byte
}

// moneyFacts yields the events of a batch that are about money.
func moneyFacts(batch []logged) iter.Seq2[*logged, domain.MoneyFact] {
	return moneyFactsWhere(batch, func(*logged, *domain.Step) bool { return true })
}

func moneyFactsWhere(batch []logged, wanted func(*logged, *domain.Step) bool) iter.Seq2[*logged, domain.MoneyFact] {
	return func(yield func(*logged, domain.MoneyFact) bool) {
		for i := range batch {
			if fact, ok := batch[i].Fact.(domain.MoneyFact); ok && wanted(&batch[i], fact.Common()) && !yield(&batch[i], fact) {
				return
			}
		}
	}
}
