package domain

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Account names a balance within a tenant.
type Account string

// The accounts that every tenant has.
const (
	MainAccount Account = "main"
	// PendingRefunds and PendingPayouts hold what is accepted and not yet confirmed.
	PendingRefunds Account = "pending:refunds"
	PendingPayouts Account = "pending:payouts"
)

var (
	accountPattern      = regexp.MustCompile(`^[A-Za-z0-9_.:-]+$`)
	debitNormalPrefixes = []string{"processor", "bank", "fees", "fx"}
)

func (a Account) prefix() string {
	if prefix, _, ok := strings.Cut(string(a), ":"); ok {
		return prefix
	}
	return ""
}

// DebitNormal reports whether the name alone makes the balance its debits less its credits. So can AccountType.
func (a Account) DebitNormal() bool { return slices.Contains(debitNormalPrefixes, a.prefix()) }

// Reserved reports an account that the ledger keeps by itself. It is never opened, and only an adjustment may name it.
func (a Account) Reserved() bool {
	return a.DebitNormal() || a.prefix() == "pending" || a.prefix() == "held"
}

// IsFees reports an account that holds what a processor has charged.
func (a Account) IsFees() bool { return strings.HasPrefix(string(a), "fees:") }

// Held is where the account's open holds are.
func (a Account) Held() Account { return "held:" + a }

// Subject is the stream of the account's settings and guarded debits.
func (a Account) Subject(tenant TenantID) Subject {
	return Subject{prefix: accountPrefix, Stream: nameID("account", tenant, string(a))}
}

// WellFormed reports a name that an account could have.
func (a Account) WellFormed() bool { return a.validateSpelling("") == nil }

func (a Account) validateSpelling(field string) error {
	if err := validateName(field, string(a)); err != nil {
		return err
	}
	if !accountPattern.MatchString(string(a)) || a == "." || a == ".." {
		return Invalid(field, "must be given as an account's name: letters, digits, _, -, . and :")
	}
	return nil
}

func (a Account) validate(field string) error {
	if a.Reserved() {
		return Invalid(field, "must not start with %s:, which is kept for the ledger's own accounts", a.prefix())
	}
	return a.validateSpelling(field)
}

// NamedAccount is an account that a request names, and that must have been opened.
type NamedAccount struct {
	Field   string
	Account Account
}

// Unknown is the error for an account that has not been opened.
func (n NamedAccount) Unknown() error {
	return Invalid(n.Field, "is not one of this tenant's accounts")
}

// AccountType places an account in the chart of accounts.
type AccountType string

// The types of account.
const (
	Asset     AccountType = "asset"
	Liability AccountType = "liability"
	Equity    AccountType = "equity"
	Revenue   AccountType = "revenue"
	Expense   AccountType = "expense"
)

// AccountTypes lists every AccountType.
var AccountTypes = []AccountType{Asset, Liability, Equity, Revenue, Expense}

// DebitNormal reports whether the balance of such an account is its debits less its credits.
func (t AccountType) DebitNormal() bool { return t == Asset || t == Expense }

// Overdraft is how far guarded debits may take an account's debits beyond its credits. The zero value allows nothing.
type Overdraft struct {
	Unlimited bool
	Limits    map[Currency]Amount
}

const unlimited = "unlimited"

// MarshalJSON writes "unlimited", or the limits by currency.
func (o Overdraft) MarshalJSON() ([]byte, error) {
	if o.Unlimited {
		return json.Marshal(unlimited)
	}
	return json.Marshal(o.Limits, json.Deterministic(true))
}

// UnmarshalJSON reads currencies in any case, and drops limits of zero.
func (o *Overdraft) UnmarshalJSON(data []byte) error {
	*o = Overdraft{}
	malformed := Invalid("overdraft", `must be "unlimited", or whole minor units from 0 to %d for each currency, such as {"USD": 5000}`, MaxAmount)
	if jsontext.Value(data).Kind() == '"' {
		var word string
		if o.Unlimited = json.Unmarshal(data, &word) == nil && word == unlimited; !o.Unlimited {
			return malformed
		}
		return nil
	}
	var given map[Currency]*Amount
	if json.Unmarshal(data, &given) != nil {
		return malformed
	}
	limits := make(map[Currency]Amount, len(given))
	for currency, limit := range given {
		if _, twice := limits[currency.Canonical()]; twice || limit == nil || *limit < 0 || *limit > MaxAmount {
			return malformed
		}
		limits[currency.Canonical()] = *limit
	}
	if maps.DeleteFunc(limits, func(_ Currency, limit Amount) bool { return limit == 0 }); len(limits) > 0 {
		o.Limits = limits
	}
	return nil
}

func (o Overdraft) checkCurrencies() error {
	for currency := range o.Limits {
		if !currency.InUse() {
			return Invalid("overdraft", "must have ISO 4217 codes of currencies in use as its keys, such as USD")
		}
	}
	return nil
}

func (o Overdraft) fields(f fields) fields {
	f = f.flag("overdraft.unlimited", o.Unlimited)
	for _, currency := range slices.Sorted(maps.Keys(o.Limits)) {
		f = f.number("overdraft."+string(currency), int64(o.Limits[currency]))
	}
	return f
}

// AccountSetup is an account's settings. The zero value is an account that has not been opened.
type AccountSetup struct {
	Name      Account     `json:"name"`
	Type      AccountType `json:"type"`
	Overdraft Overdraft   `json:"overdraft"`
	// Frozen refuses guarded debits. Money can still come in, and refunds and disputes can take it out.
	Frozen    bool      `json:"frozen"`
	Metadata  Metadata  `json:"metadata,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// MainSetup is how the account main starts.
func MainSetup(tenantCreated time.Time) AccountSetup {
	return AccountSetup{Name: MainAccount, Type: Liability, CreatedAt: tenantCreated}
}

type (
	// AccountOpened starts an account's stream.
	AccountOpened struct{ Step }
	// AccountChanged sets its overdraft, or freezes or thaws it.
	AccountChanged struct{ Step }
)

// Type implements Fact.
func (*AccountOpened) Type() EventType { return "account.opened" }

// Type implements Fact.
func (*AccountChanged) Type() EventType { return "account.changed" }
