package stripetest

// Books are the account's own totals for one of Daybook's payments, over every intent that names it.
type Books struct {
	// Intents is above one if the payment was made twice.
	Intents int
	// Held is authorized, and neither captured nor released. Refunded leaves out refunds that failed.
	Held, Captured, Refunded int64
}

// Books takes an ID such as pay_….
func (s *Server) Books(paymentID string) (books Books) {
	defer s.lock()()
	for _, in := range s.intents {
		if in.metadata["daybook_payment"] == paymentID {
			books.Intents++
			books.Held += in.capturable()
			books.Captured += in.received
			books.Refunded += s.refunded(in)
		}
	}
	return books
}

// PaidOut returns the amount of each transfer and payout that names one of Daybook's payouts, whatever became of it.
func (s *Server) PaidOut(payoutID string) (amounts []int64) {
	defer s.lock()()
	count := func(money outgoing) {
		if money.metadata["daybook_payout"] == payoutID {
			amounts = append(amounts, money.amount)
		}
	}
	for _, t := range s.transfers {
		count(t.outgoing)
	}
	for _, p := range s.payouts {
		count(p.outgoing)
	}
	return amounts
}

// Customer returns the customer that an intent was made for.
func (s *Server) Customer(intentID string) string {
	defer s.lock()()
	return must(s, s.intents, intentID).customer
}

// Writes counts the authenticated POST requests that have arrived, whatever became of them.
func (s *Server) Writes() int {
	defer s.lock()()
	return s.writes
}

// SellElsewhere makes a sale of ten dollars that is not Daybook's, and returns its intent's ID.
func (s *Server) SellElsewhere() string {
	defer s.lock()()
	in := &intent{record: s.newRecord("pi"), amount: 1000, currency: "usd", method: Card}
	s.intents = append(s.intents, in)
	s.approve(in)
	return in.id
}
