package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/schollz/progressbar/v3"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/queries/audit"
)

const maxProblemBytes = 64 << 10

// fetchQuery returns a server's answer if that is a success. The caller closes its body.
func fetchQuery(ctx context.Context, server string, key domain.KeySecret, path string) (*http.Response, error) {
	if !key.WellFormed() {
		return nil, errors.New("--api-key must be dbk_ and 48 digits")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(server, "/")+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+string(key))
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	var problem struct {
		Detail string `json:"detail"`
	}
	_ = json.UnmarshalRead(io.LimitReader(response.Body, maxProblemBytes), &problem) // a proxy's page has no detail
	return nil, fmt.Errorf("the server answered %s: %s", response.Status, problem.Detail)
}

type auditExportCommand struct {
	URL    string           `default:"http://127.0.0.1:8080" help:"The server, without /v1."`
	APIKey domain.KeySecret `required:"" placeholder:"KEY" help:"An API key of the tenant. The role read is enough."`
}

// Run checks the stream as it passes, so that success means a whole file.
func (c *auditExportCommand) Run(ctx context.Context) error {
	response, err := fetchQuery(ctx, c.URL, c.APIKey, "/v1/audit/export")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	events, _ := strconv.ParseInt(response.Header.Get(api.EventCountHeader), 10, 64) // without it the bar has no end
	bar := progress("exporting", events, progressbar.OptionShowCount())
	defer bar.Close()
	_, err = audit.Verify(ctx, io.TeeReader(response.Body, os.Stdout), audit.Trust{}, func(*audit.Entry) error {
		_ = bar.Add(1) // a bar that cannot be drawn is no reason to stop
		return nil
	})
	if err != nil {
		return fmt.Errorf("what was written is not a valid export: %w", err)
	}
	return nil
}
