package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/commands"
	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/queries"
)

const (
	// maxImports bounds the files that a node works on, and with them its memory.
	maxImports = 2
	// uploadTimeout and importTimeout replace the server's own deadlines, on this route alone.
	uploadTimeout = 30 * time.Minute
	importTimeout = 6 * time.Hour
	// uploadSilence keeps a sender who has stalled from holding room on the disk for long.
	uploadSilence = time.Minute

	progressType = "application/x-ndjson"
)

// imports takes settlement files.
type imports struct {
	*server
	places turnstile
}

func newImports(s *server) imports { return imports{s, make(turnstile, maxImports)} }

func (s imports) serve(w http.ResponseWriter, r *http.Request, key domain.Key) error {
	in, options, err := importParameters(r, key)
	if err != nil {
		return err
	}
	if r.ContentLength > settlement.MaxBytes {
		return tooLarge(settlement.MaxBytes)
	}
	spool, err := os.CreateTemp("", "daybook-settlement-")
	if err != nil {
		return err
	}
	defer spool.Close()
	// A file may hold card data. Without a name it cannot outlive the process.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	size, err := receive(w, r, spool)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), importTimeout)
	defer cancel()
	// A file that has arrived waits as long as it must, since a refusal would have it sent again.
	if s.places.enter(ctx) != nil {
		return eventstore.ErrOverloaded
	}
	defer s.places.leave()
	file, err := checkFile(spool, size, options)
	if err != nil {
		return err
	}
	if r.Header.Get("Accept") == progressType {
		return s.follow(ctx, w, in, file)
	}
	summary, err := s.reconcile(ctx, in, file)
	if err == nil {
		writeJSON(w, http.StatusOK, summary)
	}
	return err
}

func (s imports) reconcile(ctx context.Context, in commands.Import, file *settlement.File) (*settlement.Summary, error) {
	summary, err := s.Ledger.Reconcile(ctx, in, file)
	if errors.Is(err, domain.ErrImporting) {
		return nil, newProblem(http.StatusTooManyRequests, codeInProgress, err.Error()+"; send this one again when it has ended")
	}
	return summary, err
}

func importParameters(r *http.Request, key domain.Key) (commands.Import, settlement.Options, error) {
	p := readParameters(r)
	in := commands.Import{
		Tenant: key.Tenant, Actor: key.Name, Processor: domain.Processor(p.text("processor")),
		DryRun: oneOf(p, "dry_run", "true", "false") == "true", Progress: func(int) {},
	}
	options := settlement.Options{
		Decimal: oneOf(p, "decimal", settlement.Point, settlement.Comma),
		Dates:   oneOf(p, "dates", settlement.DayFirst, settlement.MonthFirst),
	}
	if name := p.text("tz"); name != "" {
		var err error
		if options.Zone, err = time.LoadLocation(name); err != nil || name == "Local" {
			p.fail("tz", "must be a time zone such as Europe/Berlin")
		}
	}
	if in.Processor.Validate() != nil {
		p.fail("processor", "must be given as the name of one of this tenant's processors")
	}
	return in, options, p.finish()
}

// receive copies the body to the spool.
func receive(w http.ResponseWriter, r *http.Request, spool *os.File) (size int64, err error) {
	conn, end := http.NewResponseController(w), time.Now().Add(uploadTimeout)
	if err := conn.SetWriteDeadline(end.Add(importTimeout)); err != nil {
		return 0, err
	}
	if size, err = io.Copy(spool, upload{http.MaxBytesReader(w, r.Body, settlement.MaxBytes), conn, end}); err != nil {
		return 0, err
	}
	return size, conn.SetReadDeadline(time.Time{})
}

func checkFile(spool *os.File, size int64, options settlement.Options) (*settlement.File, error) {
	file, err := settlement.Open(spool, size, options)
	if unreadable, ok := errors.AsType[*settlement.Error](err); ok {
		p := newProblem(http.StatusBadRequest, codeInvalidRequest, unreadable.Error())
		p.Field, p.Line = "body", unreadable.Line
		return nil, p
	}
	return file, err
}

// upload is a body that may take long, for as long as it keeps coming.
type upload struct {
	body io.Reader
	conn *http.ResponseController
	end  time.Time
}

func (u upload) Read(into []byte) (int, error) {
	if err := u.conn.SetReadDeadline(time.Now().Add(min(uploadSilence, time.Until(u.end)))); err != nil {
		return 0, err
	}
	n, err := u.body.Read(into)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return n, tooLarge(settlement.MaxBytes)
	} else if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errNoRoom) {
		return n, domain.Invalid("body", "did not arrive whole")
	}
	return n, err
}

// follow answers with a line of JSON for each step. Once one is sent, a problem can only be the last line.
func (s imports) follow(ctx context.Context, w http.ResponseWriter, in commands.Import, file *settlement.File) error {
	type message struct {
		settlement.Progress
		Problem *problem `json:"problem,omitzero"`
	}
	last, begun := message{Progress: settlement.Progress{Lines: file.Lines}}, false
	send := func() {
		w.Header().Set("Content-Type", progressType)
		// These fail only if the client has gone, which ends ctx.
		_ = json.MarshalWrite(w, &last, answerOptions)
		_, _ = w.Write([]byte{'\n'})
		_ = http.NewResponseController(w).Flush()
	}
	in.Progress = func(done int) { last.Done, begun = done, true; send() }
	var err error
	if last.Summary, err = s.reconcile(ctx, in, file); err != nil && !begun {
		return err
	} else if err != nil {
		last.Problem = s.explain(ctx, http.MethodPost, "/v1/settlements", err)
	}
	send()
	return nil
}

func (s *server) listSettlements(q question) reading[queries.List[queries.Settlement]] {
	return list(q, domain.Processor(q.text("processor")), s.Reader.Settlements)
}

func (s *server) listLines(q question) reading[queries.List[queries.SettlementLine]] {
	return list(q, queries.LineFilter{
		Processor: domain.Processor(q.text("processor")),
		Batch:     q.text("batch"),
		Kind:      oneOf(q.parameters, "kind", domain.LineKinds...),
		Result:    oneOf(q.parameters, "result", domain.LineResults...),
		Settles:   filterID[domain.OperationID](q.parameters, "settles"),
	}, s.Reader.Lines)
}
