package console

import (
	"cmp"
	"fmt"
	"strings"

	"daybook/domain"
)

// telling is an event in a finance person's words.
type telling struct {
	Title, Detail string
	Tone          tone
	// Quote is what a person or a processor wrote.
	Quote string
	// About is the event's operation or discrepancy.
	About domain.Subject
}

// tell has words for every fact. One that it does not know by name is called by its type.
func tell(fact domain.MoneyFact) telling {
	step, t := fact.Common(), tellFact(fact)
	t.About = cmp.Or(t.About, step.Operation.ID.Subject())
	if evidence := step.Evidence; evidence != nil {
		t.Detail = strings.TrimSpace(tellEvidence(*evidence) + " " + t.Detail)
		t.Quote = cmp.Or(t.Quote, evidence.Reason)
	}
	return t
}

func tellFact(fact domain.MoneyFact) telling {
	switch fact := fact.(type) {
	case domain.DisputeFact:
		dispute := fact.Change().Dispute
		return telling{
			Title: words(string(fact.Type())), Tone: toneOf(string(dispute.Status)),
			Detail: fmt.Sprintf("Dispute %s now holds %s, with %s in fees.", dispute.Reference, amountIn(dispute.Withdrawn, dispute.Currency), amountIn(dispute.Fees, dispute.Currency)),
		}
	case *domain.DiscrepancyRaised:
		d := fact.Discrepancy
		return telling{Title: "Discrepancy: " + phrase(d.Kind), Detail: sentence(d.Detail), Tone: warning, About: d.ID.Subject()}
	case *domain.DiscrepancyResolved:
		return telling{Title: "Discrepancy resolved", Quote: fact.Resolution.Reason, Tone: good, About: fact.Resolution.Discrepancy.Subject()}
	case *domain.LineImported:
		return tellLine(fact.Line)
	case *domain.LineAssigned:
		if fact.Found {
			return tellLine(fact.Line)
		}
		return telling{Title: "Included in the bank payout " + fact.Line.Batch, Tone: plain}
	default:
		return tellOperation(fact)
	}
}

func tellOperation(fact domain.MoneyFact) telling {
	o := fact.Common().Operation
	kind, amount := phrase(o.Type), amountIn(o.Amount, o.Currency).String()
	named := capital(kind) + " of " + amount
	switch fact.(type) {
	case *domain.PaymentCreated, *domain.OperationAccepted, *domain.PayoutAccepted:
		return telling{Title: named + " accepted", Quote: o.Reason, Tone: plain}
	case *domain.OperationAttempted:
		return telling{Title: fmt.Sprintf("%s sent to %s", capital(kind), o.Processor), Detail: fmt.Sprintf("Attempt %d.", o.Attempts), Tone: plain}
	case *domain.OperationObserved:
		return telling{Title: "Checked on the " + kind, Detail: "Its status is " + phrase(o.Status) + ".", Tone: plain}
	case *domain.OperationUnknown:
		return telling{Title: "Outcome unknown", Detail: "The " + kind + " may or may not have gone through.", Tone: warning}
	case *domain.OperationNeedsOperator:
		return telling{Title: "Needs an operator", Detail: "Daybook cannot settle the " + kind + " by itself.", Tone: warning}
	case *domain.OperationRecorded:
		return telling{Title: capital(kind) + " recorded", Quote: o.Reason, Tone: plain}
	case *domain.OperationRefused:
		return telling{Title: capital(kind) + " refused", Detail: refusalOf(o), Quote: o.Reason, Tone: bad}
	case *domain.PaymentDeclined:
		return telling{Title: "Declined", Quote: o.Failure, Tone: bad}
	case *domain.OperationFailed, *domain.RefundFailed, *domain.PayoutFailed:
		return telling{Title: named + " failed", Quote: o.Failure, Tone: bad}
	case *domain.RefundReversed, *domain.PayoutReversed:
		return telling{Title: named + " came back", Quote: o.Failure, Tone: warning}
	case *domain.PaymentAuthorized:
		return telling{Title: "Authorized " + amount, Tone: good}
	case *domain.PaymentCaptured, *domain.HoldCaptured:
		return telling{Title: "Captured " + amount, Tone: good}
	case *domain.PaymentRefunded:
		return telling{Title: "Refunded " + amount, Quote: o.Reason, Tone: good}
	case *domain.PaymentVoided, *domain.HoldVoided:
		return telling{Title: "Voided, releasing " + amount, Tone: plain}
	case *domain.PaymentExpired, *domain.HoldExpired:
		return telling{Title: "Expired, releasing " + amount, Tone: plain}
	case *domain.TransferPosted:
		return telling{Title: "Transferred " + amount, Tone: good}
	case *domain.HoldPlaced:
		return telling{Title: "Set aside " + amount, Tone: good}
	case *domain.PayoutPaid:
		return telling{Title: "Paid out " + amount, Tone: good}
	default:
		return telling{Title: words(string(fact.Type())), Quote: o.Reason, Tone: plain}
	}
}

func tellLine(line domain.ImportedLine) telling {
	t := telling{
		Title: capital(phrase(line.Kind)) + " settled by " + string(line.Processor), Tone: toneOf(string(line.Result)),
		Detail: fmt.Sprintf("Gross %s, fee %s, net %s, dated %s.",
			amountIn(line.Gross, line.Currency), amountIn(line.Fee, line.Currency), amountIn(line.Net, line.Currency), stamp(line.EffectiveAt)),
	}
	if line.Result == domain.LineDiscrepant {
		t.Title = "A settlement line disagrees"
	} else if line.Kind == domain.LineDispute { // which may well go on
		t.Title = "Disputed amount settled by " + string(line.Processor)
	}
	if line.Batch != "" {
		t.Detail += " Bank payout " + line.Batch + "."
	}
	return t
}

var (
	occasions = map[domain.Source]string{
		domain.FromAttempt:     "The processor",
		domain.FromRecovery:    "Asked again, the processor",
		domain.FromWebhook:     "Asked after its webhook, the processor",
		domain.FromObservation: "Asked for an operator, the processor",
		domain.FromSettlement:  "The settlement file",
	}
	verdicts = map[domain.Verdict]string{
		domain.Done:           "confirmed it",
		domain.Declined:       "declined it",
		domain.Undone:         "said that the money came back",
		domain.InProgress:     "was still at work on it",
		domain.AwaitsCustomer: "was waiting for the customer",
		domain.NotExecuted:    "did not act on the call",
		domain.NotFound:       "had no record of it",
		domain.Unsure:         "gave no clear answer",
	}
)

func tellEvidence(e domain.Evidence) string {
	if e.Source == domain.FromOperator {
		return "On an operator's word."
	}
	told := occasions[e.Source] + " " + verdicts[e.Verdict]
	if e.Verdict == domain.Done && e.Amount != 0 {
		told += " for " + amountIn(e.Amount, e.Currency).String()
	}
	return told + "."
}
