package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/mux"

	"daybook/commands"
	"daybook/commands/processor"
	"daybook/domain"
)

// maxWebhookBytes is above a command's limit because a processor may send a whole object.
const maxWebhookBytes = 256 << 10

// receiveWebhook answers an unknown tenant or processor as it does a forgery, so that neither can be found by trying.
func (s *server) receiveWebhook(w http.ResponseWriter, r *http.Request, _ domain.Key) error {
	body, err := readBytes(w, r, maxWebhookBytes)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), commandTimeout)
	defer cancel()
	path := mux.Vars(r)
	tenant, err := s.Access.Tenant(ctx, domain.TenantName(path["tenant"]))
	if errors.Is(err, commands.ErrNoSuchTenant) {
		return processor.ErrBadSignature
	} else if err != nil {
		return err
	}
	if err := s.Ledger.Receive(ctx, tenant, domain.Processor(path["name"]), r.Header, body); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
