package checker_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/test/chaos/checker"
)

func TestImportsNothingOfDaybook(t *testing.T) {
	ours, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}").Output()
	require.NoError(t, err)
	require.Equal(t, []string{"daybook/test/chaos/checker"}, strings.Fields(string(ours)))
}

func TestOperationIDIsTheManuals(t *testing.T) {
	tenant := checker.ID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	require.Equal(t, "6561e0a6e60d8761844b3424beb67105", checker.OperationID(tenant, "payment", "order-1").String())
}

var saleID, refundID, otherID = checker.ID{1}, checker.ID{2}, checker.ID{3}

// onSale is a command's event in the stream of the sale.
func onSale(id checker.ID, revision int, kind string, amount, posted int) string {
	name, debit, credit := "payment.captured", "processor:bank", "main"
	if kind == "refund" {
		name, debit, credit = "payment.refunded", credit, debit
	}
	return fmt.Sprintf(`{"id":"%s","type":%q,"subject":"pay_%s","revision":%d,"actor":"till","fingerprint":"ff","data":{`+
		`"operation":{"id":"op_%[1]s","type":%[5]q,"status":"succeeded","amount":%[6]d},"payment_status":"captured","terms":{"processor":"bank"},`+
		`"postings":[{"debit":%q,"credit":%q,"amount":%d,"currency":"USD"}]}}`, id, name, saleID, revision, kind, amount, debit, credit, posted)
}

// history is a sale of 100 and a refund of 60, as each party saw them.
type history struct {
	log, export []string
	answered    []checker.ID
	processor   checker.Processor
	effects     map[checker.ID]checker.Effect
}

func newHistory() *history {
	log := []string{onSale(saleID, 0, "sale", 100, 100), onSale(refundID, 1, "refund", 60, 60)}
	return &history{
		log: log, export: []string{log[0], log[1]}, answered: []checker.ID{saleID, refundID},
		processor: checker.Processor{
			Name: "bank", Net: map[string]int64{"USD": 40}, Payments: map[checker.ID]checker.Totals{saleID: {Captured: 100, Refunded: 60}},
			Operations: map[checker.ID]checker.Outcome{refundID: {Status: checker.Succeeded, Effects: 1}},
		},
		effects: map[checker.ID]checker.Effect{
			saleID: {Times: 1, Body: checker.DigestOf([]byte(log[0]))}, refundID: {Times: 1, Body: checker.DigestOf([]byte(log[1]))},
		},
	}
}

func (h *history) judge() (*checker.Ledger, *checker.Verdict) {
	verdict := new(checker.Verdict)
	ledger := checker.NewLedger(verdict)
	for _, event := range h.log {
		ledger.Apply([]byte(event))
	}
	var commands []*checker.Command
	for _, id := range h.answered {
		command := &checker.Command{ID: id}
		command.Hear(verdict, checker.Answer{Status: http.StatusCreated, Operation: checker.Operation{ID: id, Status: checker.Succeeded}})
		commands = append(commands, command)
	}
	ledger.JudgeCommands(commands)
	ledger.JudgeProcessor(h.processor)
	ledger.JudgeConsumer("shop", h.effects)
	ledger.JudgeExport(strings.NewReader(`{"index":0,"event":` + strings.Join(h.export, "}\n"+`{"index":1,"event":`) + "}\n"))
	return ledger, verdict
}

func TestASoundHistoryPasses(t *testing.T) {
	_, verdict := newHistory().judge()
	require.Empty(t, verdict.String())
}

func TestEachKindOfDamageIsFound(t *testing.T) {
	for name, tc := range map[string]struct {
		damage func(*history)
		breaks checker.Promise
	}{
		"an acknowledged command is missing": {func(h *history) { h.answered = append(h.answered, otherID) }, checker.Kept},
		"an operation has no command":        {func(h *history) { h.answered = h.answered[:1] }, checker.Once},
		"an event is stored twice":           {func(h *history) { h.log = append(h.log, onSale(refundID, 2, "refund", 60, 60)) }, checker.Once},
		"one cent too much is refunded":      {func(h *history) { h.log = append(h.log, onSale(otherID, 2, "refund", 41, 41)) }, checker.NeverOver},
		"a posting is short":                 {func(h *history) { h.log[1] = onSale(refundID, 1, "refund", 60, 59) }, checker.Balanced},
		"the processor owes more":            {func(h *history) { h.processor.Net["USD"]++ }, checker.Agreed},
		"the processor declined":             {func(h *history) { h.processor.Operations[refundID] = checker.Outcome{Status: checker.Failed} }, checker.Agreed},
		"a consumer missed an event":         {func(h *history) { delete(h.effects, saleID) }, checker.Consumed},
		"a consumer acted twice":             {func(h *history) { h.effects[saleID] = checker.Effect{Times: 2, Body: h.effects[saleID].Body} }, checker.Consumed},
		"the export is out of order":         {func(h *history) { h.export[0], h.export[1] = h.export[1], h.export[0] }, checker.Provable},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory()
			tc.damage(h)
			_, verdict := h.judge()
			require.Contains(t, verdict.Broken(), tc.breaks)
		})
	}
}

func TestAReadModelThatDiffersIsFound(t *testing.T) {
	ledger, verdict := newHistory().judge()
	ledger.JudgeReadModels(func(path string) ([]byte, error) {
		if strings.HasPrefix(path, "/v1/balances") {
			return []byte(`{"data":[{"account":"main","currency":"USD","debits":120,"credits":100,"balance":-20}]}`), nil
		}
		return []byte(`{"data":[]}`), nil
	})
	require.Equal(t, []checker.Promise{checker.Derived}, verdict.Broken())
}
