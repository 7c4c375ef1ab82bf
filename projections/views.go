package projections

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"github.com/jackc/pgx/v5"

	"daybook/domain"
)

// view is what BI tools see of a read model. Columns may be added at the end, and never changed or removed.
type view struct{ name, columns, from, where string }

// NormalBalanceSQL is the balance of a row b of balances, on its account's normal side.
// The type is looked up, not copied, so that each read model can be rebuilt alone.
const NormalBalanceSQL = `CASE WHEN b.debit_normal OR EXISTS (
	SELECT FROM daybook_read.accounts a WHERE a.tenant = b.tenant AND a.name = b.account AND a.type IN ('asset', 'expense')
) THEN debits - credits ELSE credits - debits END`

var views = []view{
	{name: "accounts", from: "daybook_read.accounts", columns: `name, type, (setup->'frozen')::boolean AS frozen, setup->'overdraft' AS overdraft,
		setup->'metadata' AS metadata, (setup->>'created_at')::timestamptz AS created_at`},
	{name: "balances", from: "daybook_read.balances b", columns: `account, currency, debits, credits, ` + NormalBalanceSQL + ` AS balance`},
	{name: "entries", from: "daybook_read.entries", columns: `event AS event_id, leg, debit, credit, amount, currency, ` +
		publicID("pay_", "payment") + ` AS payment_id, ` + publicID("op_", "operation") + ` AS operation_id, debit_id, processor_reference,
		coalesce(occurred_at, posted_at) AS occurred_at, posted_at, coalesce(effective_at, posted_at) AS effective_at`},
	{name: "payments", from: "daybook_read.payments", columns: publicID("pay_", "id") + ` AS id, status, amount, currency, captured, capturable,
		refunded, refundable, disputed, processor, account, splits, reference, description, metadata, created_at, expires_at`},
	{name: "operations", from: OperationsSQL, columns: publicID("op_", "id") + ` AS id, type, status, amount, currency, ` +
		publicID("pay_", "payment") + ` AS payment_id, debit AS debit_id, processor_reference, reason, refusal_code, failure, actor, created_at`},
	{name: "transfers", from: "daybook_read.debits", where: "kind = 'transfer'", columns: publicID("trf_", "id") + ` AS id, amount, currency,
		source AS from_account, target AS to_account, splits, reference, metadata, created_at`},
	{name: "holds", from: "daybook_read.debits", where: "kind = 'hold'", columns: publicID("hld_", "id") + ` AS id, status, amount, currency, captured,
		capturable, source AS from_account, target AS to_account, splits, reference, metadata, created_at, expires_at`},
	{name: "payouts", from: "daybook_read.debits", where: "kind = 'payout'", columns: publicID("pot_", "id") + ` AS id, status, amount, currency,
		source AS account, processor, destination, reference, metadata, created_at`},
	{name: "disputes", from: "daybook_read.disputes", columns: publicID("dsp_", "id") + ` AS id, ` + publicID("pay_", "payment") + ` AS payment_id,
		reference, status, currency, withdrawn, fees, created_at`},
	{name: "discrepancies", from: "daybook_read.discrepancies", columns: `details->>'id' AS id, kind, processor, ` + publicID("pay_", "payment") + ` AS payment_id,
		details->>'operation_id' AS operation_id, details->>'detail' AS detail, details->'in_ledger' AS in_ledger,
		details->'at_processor' AS at_processor, created_at, resolved_at, resolved_by, resolution->>'reason' AS reason`},
	{name: "settlement_lines", from: "daybook_read.settlement_lines", columns: `line->>'id' AS id, processor, kind, result, batch, line->>'reference' AS reference,
		(line->>'gross')::bigint AS gross, (line->>'fee')::bigint AS fee, (line->>'net')::bigint AS net, line->>'currency' AS currency, ` +
		publicID("op_", "target") + ` AS settles, ` + publicID("pay_", "payment") + ` AS payment_id,
		(line->>'effective_at')::timestamptz AS effective_at, created_at AS imported_at`},
}

func publicID(prefix, column string) string {
	return fmt.Sprintf("'%s' || replace(%s::text, '-', '')", prefix, column)
}

// definition takes the tenant from the role, which unlike a setting is not the reader's to choose.
// The barrier keeps a reader's own functions from being tried on rows before that filter.
func (v view) definition() string {
	conditions := "tenant = (SELECT tenant FROM daybook.viewers WHERE role = current_user)"
	if v.where != "" {
		conditions += " AND " + v.where
	}
	return fmt.Sprintf("CREATE OR REPLACE VIEW daybook_bi.%s WITH (security_barrier) AS SELECT %s FROM %s WHERE %s",
		v.name, v.columns, v.from, conditions)
}

func currenciesView() string {
	var rows []string
	for _, code := range slices.Sorted(slices.Values(currency.GetCurrencyCodes())) {
		rows = append(rows, fmt.Sprintf("('%s', %d)", code, domain.Currency(code).Digits()))
	}
	return "CREATE OR REPLACE VIEW daybook_bi.currencies (currency, digits) AS VALUES " + strings.Join(rows, ", ")
}

// replaceTables has arrive put new tables in the place of some read models' live ones. The views are
// pointed at them and never dropped, so whatever a BI tool has built on the views stays as it is.
func replaceTables(ctx context.Context, tx pgx.Tx, projections []projection, arrive func(projection) string) error {
	script := []string{"CREATE SCHEMA daybook_retired"}
	for _, p := range projections {
		script = append(script, p.onTables("ALTER TABLE IF EXISTS "+string(liveSchema)+".%s SET SCHEMA daybook_retired"), arrive(p))
	}
	for _, v := range views {
		script = append(script, v.definition())
	}
	script = append(script, standingsOf)
	// Only viewers may use the schema.
	script = append(script, currenciesView(), "GRANT SELECT ON ALL TABLES IN SCHEMA daybook_bi TO PUBLIC")
	for _, p := range projections {
		script = append(script, p.onTables("DROP TABLE IF EXISTS daybook_retired.%s"))
	}
	_, err := tx.Exec(ctx, strings.Join(append(script, "DROP SCHEMA daybook_retired"), ";\n"))
	return err
}
