package main

import (
	"cmp"
	"fmt"
	"sync"
)

// account is one of a peer's: a wallet by its number, or one of the two below.
type account int

const (
	mainAccount account = wallets + iota
	// outside is where all money comes from.
	outside
	accountCount
)

func (a account) String() string {
	switch a {
	case mainAccount:
		return "main"
	case outside:
		return "world"
	default:
		return fmt.Sprintf("wallet:%d", a)
	}
}

type movement struct {
	key      string
	from, to account
	amount   int64
}

// peerBooks is what a peer's balances must be, going by its answers alone. Read its fields only between loads.
type peerBooks struct {
	mu                  sync.Mutex
	balances            [accountCount]int64
	movements, refusals int64
	firstRefusal        *refusal
}

func (b *peerBooks) enter(acknowledged []movement) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range acknowledged {
		b.balances[m.from] -= m.amount
		b.balances[m.to] += m.amount
		b.movements++
	}
}

// accept counts a refusal, and says whether there was none.
func (b *peerBooks) accept(refused *refusal) bool {
	if refused == nil {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusals++
	b.firstRefusal = cmp.Or(b.firstRefusal, refused)
	return false
}

// check finds money that was acknowledged and not moved, moved twice, or moved although refused.
func (b *peerBooks) check(c *connection, d dialect) error {
	for a := range accountCount {
		balance, err := balanceOf(c, d, a)
		if err != nil {
			return err
		}
		if err := expect("the balance of "+a.String(), balance, b.balances[a]); err != nil {
			return err
		}
	}
	return nil
}

func balanceOf(c *connection, d dialect, a account) (int64, error) {
	answer, err := c.send(d.askBalance(a))
	if err != nil {
		return 0, err
	}
	return d.readBalance(answer)
}
