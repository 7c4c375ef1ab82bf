package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/commands/settlement"
	"daybook/domain"
)

// Import says how to reconcile a file. Only Processor is required.
type Import struct {
	Processor domain.Processor
	DryRun    bool
	settlement.Options
	// Progress is told how many of the file's lines are done.
	Progress func(done, lines int)
}

func (in Import) query() string {
	query := url.Values{"processor": {string(in.Processor)}, "dry_run": {strconv.FormatBool(in.DryRun)}}
	if in.Decimal != "" {
		query.Set("decimal", string(in.Decimal))
	}
	if in.Dates != "" {
		query.Set("dates", string(in.Dates))
	}
	if in.Zone != nil {
		query.Set("tz", in.Zone.String())
	}
	return query.Encode()
}

// Reconcile imports a settlement file. It takes as long as ctx allows, and does not retry.
// After any error the same file can be sent again, and the import resumes.
func (c *Client) Reconcile(ctx context.Context, file io.Reader, in Import) (*settlement.Summary, error) {
	message, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+"/v1/settlements?"+in.query(), file)
	if err != nil {
		return nil, err
	}
	message.Header = http.Header{
		"Authorization": {"Bearer " + string(c.apiKey)}, "Content-Type": {"text/csv"}, "Accept": {"application/x-ndjson"},
		"Expect": {"100-continue"}, // so that a refusal is not lost behind the upload
	}
	patient := *c.http
	patient.Timeout = 0
	response, err := patient.Do(message)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // the status is a problem by itself
		return nil, problemOf(answer{status: response.StatusCode, body: body})
	}
	return followImport(jsontext.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)), in.Progress)
}

func followImport(messages *jsontext.Decoder, report func(done, lines int)) (*settlement.Summary, error) {
	for {
		var message struct {
			settlement.Progress
			Problem struct {
				Problem
				Status int `json:"status"`
			} `json:"problem"`
		}
		switch err := json.UnmarshalDecode(messages, &message); {
		case err != nil:
			return nil, fmt.Errorf("the import was interrupted; send the file again to resume it: %w", err)
		case message.Problem.Code != "":
			return nil, &Problem{Status: message.Problem.Status, Code: message.Problem.Code, Detail: message.Problem.Detail}
		case message.Summary != nil:
			return message.Summary, nil
		case report != nil:
			report(message.Done, message.Lines)
		}
	}
}
