package sandbox

import (
	"slices"
	"time"

	"daybook/commands/processor/gateway"
)

// behaviour is kept by number, so that no part of a payment method is stored. Add new ones at the end.
type behaviour uint8

const (
	succeed behaviour = iota
	decline
	requiresAction
	pending
	stall
	loseReply
	badGatewayAfter
	badGatewayBefore
	loseRequest
	lateRequest
	unknowable
	webhook
	webhookEarly
	webhookTwice
	webhookOutOfOrder
	noWebhook
	failsLate
	disputed
	wrongAmount
	wrongCurrency
	amountChangesLate
	alreadyCaptured
	singleCapture
	expires
)

// target is the operations of a payment that a rule is aimed at: a gateway.Type, or one of these.
type target string

const (
	// opening is the sale, authorization or payout that carried the script.
	opening target = ""
	all     target = "all"
	// charge is whichever takes the customer's money: a sale or a capture.
	charge target = "charge"
)

// span is a time.Duration that JSON takes as a number.
type span int64

// rule is a behaviour, aimed and timed.
type rule struct {
	Does behaviour `json:"does"`
	On   target    `json:"on,omitzero"`
	Wait span      `json:"wait_ns,omitzero"`
}

// defaults has each behaviour under its name, as it is when nothing more is said.
var defaults = map[string]rule{
	"succeed":              {Does: succeed},
	"decline":              {Does: decline},
	"requires_action":      {Does: requiresAction},
	"pending":              {Does: pending},
	"stall":                {Does: stall, Wait: span(3 * time.Second)},
	"lose_reply":           {Does: loseReply},
	"502_after":            {Does: badGatewayAfter},
	"502_before":           {Does: badGatewayBefore},
	"lose_request":         {Does: loseRequest},
	"late_request":         {Does: lateRequest},
	"unknowable":           {Does: unknowable},
	"webhook":              {Does: webhook, On: all},
	"webhook_early":        {Does: webhookEarly, On: all},
	"webhook_twice":        {Does: webhookTwice, On: all},
	"webhook_out_of_order": {Does: webhookOutOfOrder, On: all},
	"no_webhook":           {Does: noWebhook, On: all},
	"refund_fails_late":    {Does: failsLate, On: target(gateway.Refund), Wait: span(time.Second)},
	"payout_fails_late":    {Does: failsLate, On: target(gateway.Payout), Wait: span(time.Second)},
	"dispute":              {Does: disputed, On: charge, Wait: span(time.Second)},
	"wrong_amount":         {Does: wrongAmount},
	"wrong_currency":       {Does: wrongCurrency},
	"amount_changes_late":  {Does: amountChangesLate, Wait: span(time.Second)},
	"already_captured":     {Does: alreadyCaptured, On: target(gateway.Capture)},
	"single_capture":       {Does: singleCapture},
	"expires":              {Does: expires, Wait: span(time.Minute)},
}

func (r rule) timed() bool { return r.Wait > 0 || r.Does == pending }

func (t target) covers(kind gateway.Type) bool {
	switch t {
	case all:
		return true
	case opening:
		return opens(kind)
	case charge:
		return kind == gateway.Sale || kind == gateway.Capture
	}
	return t == target(kind)
}

func opens(kind gateway.Type) bool {
	return kind == gateway.Sale || kind == gateway.Authorize || kind == gateway.Payout
}

// script is all that a payment method asked for.
type script []rule

// on returns the rules that are aimed at one type of operation.
func (s script) on(kind gateway.Type) script {
	return slices.DeleteFunc(slices.Clone(s), func(r rule) bool { return !r.On.covers(kind) })
}

func (s script) has(anyOf ...behaviour) bool {
	return slices.ContainsFunc(s, func(r rule) bool { return slices.Contains(anyOf, r.Does) })
}

// wait is zero for a behaviour that the script lacks.
func (s script) wait(does behaviour) time.Duration {
	if i := slices.IndexFunc(s, func(r rule) bool { return r.Does == does }); i >= 0 {
		return time.Duration(s[i].Wait)
	}
	return 0
}
