package checker

import "net/http"

// Command is one intent, with all that its client has been told about it.
type Command struct {
	// ID is what OperationID gives for its scope and key.
	ID ID
	// About is the payment or hold in its path, if there is one.
	About ID
	// Amount is zero unless the request has one.
	Amount int64

	// acknowledged is the furthest status that an answer has shown.
	acknowledged Status
	// inDoubt is set once a try may have been stored without an answer saying so.
	inDoubt bool
}

// Answer is how a try of a command ended.
type Answer struct {
	// Status is zero if no answer came.
	Status    int       `json:"-"`
	Replayed  bool      `json:"-"`
	Code      string    `json:"code"`
	Detail    string    `json:"detail"`
	Field     string    `json:"field"`
	Operation Operation `json:"operation"`
}

// Stored reports whether the answer says that the command is in the log.
func (a Answer) Stored() bool {
	return a.Status == http.StatusCreated || a.Status == http.StatusAccepted ||
		a.Status == http.StatusPaymentRequired || a.Status == http.StatusUnprocessableEntity
}

// Acknowledged is empty until an answer has said that the command is stored.
func (c *Command) Acknowledged() Status { return c.acknowledged }

// Doubt records that a try ended with no word on whether it was stored.
func (c *Command) Doubt() { c.inDoubt = true }

// Hear judges the answers to tries that overlapped, all sent after those heard before.
func (c *Command) Hear(v *Verdict, answers ...Answer) {
	known := c.acknowledged
	for _, a := range answers {
		told := a.Operation
		switch {
		case !a.Stored() && known != "":
			v.Violate(Kept, "operation %s was %s, and its repeat got %d %s", c.ID, known, a.Status, a.Code)
		case !a.Stored():
			requireHarmless(v, c, a)
		case told.ID != c.ID || (known != "" && !a.Replayed):
			v.Violate(Once, "the command of operation %s was taken for a new %s, %s", c.ID, told.Type, told.ID)
		case !known.leadsTo(told.Status) || (!c.acknowledged.leadsTo(told.Status) && !told.Status.leadsTo(c.acknowledged)):
			v.Violate(Kept, "operation %s was answered as %s and as %s", c.ID, c.acknowledged, told.Status)
		case c.acknowledged.leadsTo(told.Status):
			c.acknowledged = told.Status
		}
	}
}

// requireHarmless allows the two ways in which a sound command is turned away: it must wait, or it came after its own expiry.
func requireHarmless(v *Verdict, c *Command, a Answer) {
	if a.Code != "operation_in_progress" && a.Field != "expires_at" {
		v.Violate(Answered, "the command of operation %s got %d %s: %s", c.ID, a.Status, a.Code, a.Detail)
	}
}

// JudgeCommands requires the log to hold each acknowledged command as it was asked and answered, and nothing unasked.
func (l *Ledger) JudgeCommands(commands []*Command) {
	sent := make(map[ID]bool, len(commands))
	for _, c := range commands {
		sent[c.ID] = true
		switch o := l.operations[c.ID]; {
		case o == nil && c.acknowledged != "":
			l.verdict.Violate(Kept, "operation %s was answered as %s, and is not in the log", c.ID, c.acknowledged)
		case o == nil:
		case c.acknowledged == "" && !c.inDoubt:
			l.verdict.Violate(Answered, "operation %s is in the log, though every answer said that nothing was stored", c.ID)
		case !c.acknowledged.leadsTo(o.Status):
			l.verdict.Violate(Kept, "operation %s was answered as %s, and the log has it as %s", c.ID, c.acknowledged, o.Status)
		case (c.Amount != 0 && o.Amount != c.Amount) || (c.About != ID{} && o.about != c.About):
			l.verdict.Violate(Kept, "operation %s is for %d of %s, and %d of %s was asked", c.ID, o.Amount, o.about, c.Amount, c.About)
		}
	}
	for _, id := range l.commanded {
		if !sent[id] {
			l.verdict.Violate(Once, "%s %s belongs to no command's key", l.events[id].kind, id)
		}
	}
}
