package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/queries/audit"
)

func TestAnAccountsSettingsCannotPassForRoutine(t *testing.T) {
	t.Parallel()
	step := domain.Step{Operation: domain.Progress{Type: domain.OperationSale}, Account: &domain.AccountSetup{Name: "shop"}}
	for _, fact := range []domain.Fact{&domain.AccountOpened{Step: step}, &domain.AccountChanged{Step: step}} {
		_, listed := audit.ActionOf(domain.Event{Fact: fact})
		assert.True(t, listed, fact.Type())
	}
}
