package domain

import "time"

// packedPayments keeps what the rules need of each payment in 72 bytes, with no pointer for the collector to follow.
type packedPayments struct {
	packed map[PaymentID]packedPayment
	// shapes holds once what many payments have in common. The first is that of a payment that does not exist.
	shapes  []paymentShape
	numbers map[paymentShape]int
}

type paymentShape struct {
	Route
	status           PaymentStatus
	busy, expirySent bool
}

type packedPayment struct {
	amount, captured, capturable, refunded, refundable, refunding, disputed Amount

	expiresAtMicros int64
	shape           int
}

func newPackedPayments() packedPayments {
	return packedPayments{packed: make(map[PaymentID]packedPayment), shapes: []paymentShape{{}}, numbers: make(map[paymentShape]int)}
}

func (s *packedPayments) put(id PaymentID, p Payment) {
	shape := paymentShape{Route{p.Processor, p.Remote, p.Account, p.Currency}, p.Status, p.Busy, p.ExpirySent}
	number, known := s.numbers[shape]
	if !known {
		number, s.numbers[shape], s.shapes = len(s.shapes), len(s.shapes), append(s.shapes, shape)
	}
	s.packed[id] = packedPayment{p.Amount, p.Captured, p.Capturable, p.Refunded, p.Refundable, p.Refunding, p.Disputed, p.ExpiresAt.UnixMicro(), number}
}

func (s *packedPayments) get(id PaymentID) Payment {
	p := s.packed[id]
	shape := s.shapes[p.shape]
	return Payment{
		ID: id, Status: shape.status, Currency: shape.Currency, Busy: shape.busy, ExpirySent: shape.expirySent,
		Amount: p.amount, Captured: p.captured, Capturable: p.capturable,
		Refunded: p.refunded, Refundable: p.refundable, Refunding: p.refunding, Disputed: p.disputed,
		Terms: Terms{Processor: shape.Processor, Remote: shape.Remote, Account: shape.Account, ExpiresAt: time.UnixMicro(p.expiresAtMicros).UTC()},
	}
}
