package console

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"daybook/domain"
)

// tone is the colour of a status: the name of a class in the style sheet.
type tone string

const (
	plain   tone = "plain"
	good    tone = "good"
	waiting tone = "waiting"
	warning tone = "warning"
	bad     tone = "bad"
)

var tones = map[string]tone{
	"succeeded": good, "captured": good, "matched": good, "booked": good, "resolved": good, "won": good, "enabled": good,
	"pending": waiting, "requires_action": waiting, "authorized": waiting, "partially_captured": waiting, "inquiry": waiting,
	"unknown": warning, "open": warning, "discrepant": warning, "reversed": warning, "disabled": warning,
	"failed": bad, "declined": bad, "refused": bad, "lost": bad,
}

func toneOf(status string) tone { return cmp.Or(tones[status], plain) }

// phrases are for the API's names that do not read well as they are.
var phrases = map[string]string{
	"requires_action": "awaiting customer",
	"authorize":       "authorization",
	"expire":          "expiry",
	"open_account":    "account opening",
	"change_account":  "account change",
	"create_endpoint": "new endpoint",
	"change_endpoint": "endpoint change",
	"rotate_secret":   "secret rotation",
	"delete_endpoint": "endpoint deletion",
	"replay_webhooks": "webhook replay",
	"settlement":      "settlement line",
	"id":              "ID",
	"tz":              "the time zone",
	"q":               "the search",
	"as_of":           "the date",
	"webhook_id":      "webhook ID",
}

func phrase[Name ~string](name Name) string {
	return cmp.Or(phrases[string(name)], strings.NewReplacer("_", " ", ".", " ").Replace(string(name)))
}

// words turns one of the API's names into a label.
func words(name string) string { return capital(phrase(name)) }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence turns one of the ledger's messages into one.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	return capital(strings.TrimSuffix(message, ".")) + "."
}

// refusalOf says why an operation was refused. The ledger's own messages count in minor units, which a reader would take for major.
func refusalOf(operation domain.Progress) string {
	asked := amountIn(operation.Amount, operation.Currency).String()
	switch operation.Refusal.Code {
	case domain.RefundExceedsCaptured:
		return asked + " is more than is left to refund."
	case domain.CaptureExceedsAuthorized:
		return asked + " is more than is left to capture."
	case domain.InsufficientFunds:
		return asked + " is more than the account has available."
	default:
		return sentence(operation.Refusal.Message)
	}
}

// shownDigits is how much of an ID a list has room for.
const shownDigits = 8

// link is an ID, with its page if it has one.
type link struct{ ID, Short, Href string }

var sectionsByPrefix = map[string]string{
	"pay": "payments", "op": "operations", "trf": "transfers", "hld": "holds", "pot": "payouts", "dcy": "discrepancies", "whd": "deliveries",
}

// linkTo returns nil for an ID that is not set.
func linkTo(id fmt.Stringer) *link {
	text := id.String()
	prefix, digits, _ := strings.Cut(text, "_")
	if len(digits) < shownDigits || strings.Trim(digits, "0") == "" {
		return nil
	}
	l := &link{ID: text, Short: prefix + "_" + digits[:shownDigits] + "…"}
	if section, shown := sectionsByPrefix[prefix]; shown {
		l.Href = Root + section + "/" + text
	}
	return l
}

func statementOf(account domain.Account) string {
	return Root + "accounts/" + url.PathEscape(string(account))
}

func stamp(t time.Time) string { return t.UTC().Format(time.DateTime) }

// since says roughly how long ago something was.
func since(t time.Time) string {
	switch age := time.Since(t); {
	case age < 2*time.Minute:
		return fmt.Sprintf("%d s", max(0, int(age.Seconds())))
	case age < 2*time.Hour:
		return fmt.Sprintf("%d min", int(age.Minutes()))
	case age < 2*day:
		return fmt.Sprintf("%d hours", int(age.Hours()))
	default:
		return fmt.Sprintf("%d days", int(age/day))
	}
}
