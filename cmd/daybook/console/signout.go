package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/vault"
)

// era names the time since a key last signed out. A session is good only in the era in which it
// began, so one entry for each key ends every copy of its cookies, and signing in writes nothing.
type era string

var errStillSignedIn = &problem{
	Status: http.StatusServiceUnavailable,
	Detail: "this browser is signed out, but the key's other sessions could not be ended; sign in and out again later",
}

func eraSlot(key domain.KeyID) vault.Slot {
	return vault.Slot{Owner: eventstore.ID(key), Name: "console era"}
}

func (c *console) eraOf(ctx context.Context, key domain.KeyID) (era, error) {
	name, err := c.Vault.Get(ctx, eraSlot(key))
	if err != nil && !errors.Is(err, vault.ErrNotFound) {
		return "", fmt.Errorf("%w: %w", commands.ErrUnavailable, err)
	}
	return era(name), nil
}

// signOut deletes the browser's cookie whatever else fails.
func signOut(v *visit) error {
	v.setCookie("", -1)
	var live bool
	if v.session, live = v.console.sealer.sessionOf(v.r, time.Now()); live {
		if err := v.admit(endEra); err != nil {
			v.report(errStillSignedIn.Status, err)
			return errStillSignedIn
		}
	}
	return v.redirect(signInPath)
}

// endEra lets no session that is over end those that came after it.
func endEra(v *visit) error {
	key, err := v.authenticate()
	if errors.Is(err, errSessionOver) {
		return nil
	} else if err != nil {
		return err
	}
	ctx, cancel := v.bounded()
	defer cancel()
	return v.console.Vault.Keep(ctx, eraSlot(key.ID), []byte(rand.Text()))
}
