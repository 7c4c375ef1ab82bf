package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"daybook/commands/client"
	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
)

// receiver is the demo's own end of its two webhook endpoints. The one for disputes is broken at first.
type receiver struct {
	shop           *shop
	server         *http.Server
	orders, alerts domain.EndpointID
	mended         atomic.Bool
}

func (s *shop) subscribe(ctx context.Context) (*receiver, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &receiver{shop: s}
	r.server = &http.Server{Handler: r, ReadHeaderTimeout: requestTimeout}
	go func() { _ = r.server.Serve(listener) }() // until close
	base := "http://" + listener.Addr().String()
	if r.orders, err = s.endpoint(ctx, "orders", base, "payment.captured", "payment.refunded", "payout.paid"); err == nil {
		r.alerts, err = s.endpoint(ctx, "alerts", base, "dispute.opened")
	}
	if err != nil {
		r.close(ctx)
	}
	return r, err
}

// ServeHTTP answers 410 while it is broken, since any other failure is retried for days.
func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/alerts" && !r.mended.Load() {
		w.WriteHeader(http.StatusGone)
	}
}

// endpoint makes one, or gives an earlier run's this run's address. Its ID has the bytes of the operation that made it.
func (s *shop) endpoint(ctx context.Context, name, base string, types ...domain.EventType) (domain.EndpointID, error) {
	key, url := keyOf("endpoint-%s", name), domain.EndpointURL(base+"/"+name)
	earlier, err := list[domain.Operation](ctx, s, "/v1/operations?type=create_endpoint&idempotency_key="+string(key))
	if err != nil {
		return domain.EndpointID{}, err
	} else if len(earlier) > 0 {
		id := domain.EndpointID(earlier[0].ID)
		return id, s.change(ctx, id, domain.ChangeEndpoint{URL: &url, Disabled: new(false)})
	}
	made, err := s.command(ctx, key, "/v1/webhook-endpoints", domain.CreateEndpoint{URL: url, Types: types})
	return domain.EndpointID(made.Operation.ID), err
}

func (s *shop) change(ctx context.Context, id domain.EndpointID, change domain.ChangeEndpoint) error {
	_, err := s.command(ctx, client.NewKey(), "/v1/webhook-endpoints/"+id.String()+"/changes", change)
	return err
}

// mend repairs the broken endpoint once a delivery has failed on it, so that a replay gets through.
func (r *receiver) mend(ctx context.Context) error {
	attempt, err := r.awaitAlert(ctx)
	if err != nil {
		return err
	}
	if attempt.Fault == webhooks.AddressRefused {
		fmt.Println("This server may not call the demo's receiver, so its webhooks stay pending. One that `make demo` starts by itself may.")
	}
	r.mended.Store(true)
	return r.shop.change(ctx, r.alerts, domain.ChangeEndpoint{Disabled: new(false)})
}

// awaitAlert returns the zero attempt if none comes, as on a run so late that the first one's deliveries are pruned.
func (r *receiver) awaitAlert(ctx context.Context) (webhooks.Attempt, error) {
	for deadline := time.Now().Add(requestTimeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		found, err := list[queries.Delivery](ctx, r.shop, "/v1/webhook-deliveries?endpoint_id="+r.alerts.String())
		if err != nil {
			return webhooks.Attempt{}, err
		}
		for _, delivery := range found {
			if len(delivery.Attempts) > 0 {
				return delivery.Attempts[0], nil
			}
		}
	}
	return webhooks.Attempt{}, nil
}

// close disables the endpoints, so that nothing is sent to whoever gets the port next.
func (r *receiver) close(ctx context.Context) {
	defer r.server.Close()
	for _, id := range []domain.EndpointID{r.orders, r.alerts} {
		if id == (domain.EndpointID{}) {
			continue
		}
		if err := r.shop.change(context.WithoutCancel(ctx), id, domain.ChangeEndpoint{Disabled: new(true)}); err != nil {
			fmt.Fprintf(os.Stderr, "The endpoint %s is still enabled: %v\n", id, err)
		}
	}
}
