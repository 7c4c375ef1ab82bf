package audit

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// routine is what a tenant's software does all day. Any other operation is somebody's intervention.
var routine = []domain.OperationType{
	domain.OperationSale, domain.OperationAuthorize, domain.OperationCapture, domain.OperationVoid, domain.OperationRefund,
	domain.OperationExpire, domain.OperationTransfer, domain.OperationHold, domain.OperationPayout, domain.OperationSettlement,
}

// Action is a manual action, or a change to who or what may reach the ledger.
type Action struct {
	Time    time.Time        `json:"time"`
	Actor   domain.Actor     `json:"actor"`
	Type    domain.EventType `json:"type"`
	Reason  string           `json:"reason,omitzero"`
	Event   domain.EventID   `json:"event"`
	Subject domain.Subject   `json:"subject"`
	Data    domain.Fact      `json:"data"`
}

// ActionOf reports whether an event is an action, refused or not. It names the events that are none, so a new kind is listed by default.
func ActionOf(event domain.Event) (Action, bool) {
	var reason string
	switch fact := event.Fact.(type) {
	case *domain.WebhookReceived, *domain.WebhookDeferred, *domain.WebhookHandled, *domain.CheckpointPublished:
		return Action{}, false
	case *domain.AccountOpened, *domain.AccountChanged:
		// Replay takes their settings as stated, so they are listed whatever operation they claim to be.
		reason = fact.(domain.MoneyFact).Common().Operation.Reason
	case domain.MoneyFact:
		operation := &fact.Common().Operation
		if domain.EventID(operation.ID) != event.ID || slices.Contains(routine, operation.Type) {
			return Action{}, false
		}
		reason = operation.Reason
	default:
		reason = statedReason(fact)
	}
	return Action{event.Time, event.Actor, event.Fact.Type(), reason, event.ID, event.Subject, event.Fact}, true
}

func statedReason(fact domain.Fact) string {
	var stated struct {
		Reason string `json:"reason"`
	}
	if data, err := json.Marshal(fact); err != nil || json.Unmarshal(data, &stated) != nil {
		return ""
	}
	return stated.Reason
}
