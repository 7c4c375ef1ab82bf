package stripe

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
)

const (
	pageSize = 100
	// maxScanned is as many operations as one payment can have.
	maxScanned = 1000
	// maxClockSkew is how far Stripe's clock may be behind ours.
	maxClockSkew = time.Minute
)

const errTooMany fault = "Stripe lists too many objects to look through"

// findIntent returns the ID of the intent that a sale or an authorization made, or nothing.
// Search reaches any age but lags, and some accounts lack it. The list is current, but must be read through.
func (a *Adapter) findIntent(ctx context.Context, request processor.Request) (string, error) {
	if request.Reference != "" {
		return request.Reference, nil
	}
	isOurs := func(intent *sdk.PaymentIntent) bool { return madeBy(request, intent.Metadata) }
	intent, searchErr := scan(ctx, a.searchIntents(ctx, request).All, isOurs)
	if intent != nil {
		return intent.ID, nil
	}
	intent, err := scan(ctx, a.listIntents(ctx, request).All, isOurs)
	if intent != nil {
		return intent.ID, nil
	}
	if errors.Is(err, errTooMany) && (searchErr == nil || keyIsFresh(request)) {
		return "", nil // whatever was missed is so recent that sending again gets its saved answer
	}
	return "", err
}

func (a *Adapter) searchIntents(ctx context.Context, request processor.Request) *sdk.V1SearchList[*sdk.PaymentIntent] {
	query := fmt.Sprintf("metadata['%s']:'%s'", operationKey, request.Operation)
	params := &sdk.PaymentIntentSearchParams{SearchParams: sdk.SearchParams{Query: query, Single: true}}
	return a.client.V1PaymentIntents.Search(ctx, params)
}

func (a *Adapter) listIntents(ctx context.Context, request processor.Request) *sdk.V1List[*sdk.PaymentIntent] {
	return a.client.V1PaymentIntents.List(ctx, &sdk.PaymentIntentListParams{
		ListParams:   sdk.ListParams{Limit: new(int64(pageSize))},
		CreatedRange: sinceAccepted(request),
	})
}

// sinceAccepted covers every time at which the operation can have made an object.
func sinceAccepted(request processor.Request) *sdk.RangeQueryParams {
	return &sdk.RangeQueryParams{GreaterThanOrEqual: max(request.AcceptedAt.Add(-maxClockSkew).Unix(), 0)}
}

// scan returns the first match. Nil without an error means that the whole list has none.
func scan[T any](ctx context.Context, list func(context.Context) sdk.Seq2[*T, error], matches func(*T) bool) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, maxCallTime) // the library would turn empty pages for ever
	defer cancel()
	seen := 0
	for item, err := range list(ctx) {
		if err != nil {
			return nil, err
		}
		if matches(item) {
			return item, nil
		}
		if seen++; seen > maxScanned {
			return nil, errTooMany
		}
	}
	return nil, nil
}
