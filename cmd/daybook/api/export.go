package api

import (
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"daybook/domain"
	"daybook/queries"
	"daybook/queries/export"
)

// pageWriteTimeout is how long a client may take over each page of an export. The whole has no limit.
const pageWriteTimeout = time.Minute

// cutShortError is a failure after the status has gone out.
type cutShortError struct{ error }

func (e cutShortError) Unwrap() error { return e.error }

// wantsCSV reports whether Accept ranks CSV above JSON, or names it first at the same rank.
func wantsCSV(r *http.Request) (csv bool) {
	best := 0.0
	for offer := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		mediaType, options, _ := mime.ParseMediaType(offer)
		rank, err := strconv.ParseFloat(options["q"], 64)
		if err != nil {
			rank = 1
		}
		if rank > best && (mediaType == "text/csv" || mediaType == "application/json") {
			best, csv = rank, mediaType == "text/csv"
		}
	}
	return csv
}

// stream answers with every page of a list. Each is a query of its own, so a slow client holds no connection to the database.
func stream[T any](w http.ResponseWriter, r *http.Request, key domain.Key, format export.Format, plan func(question) reading[T]) error {
	q := ask(r, key)
	q.view, q.export = q.view.Pinned(), &queries.Page{Limit: queries.MaxLimit}
	read := plan(q)
	if err := q.finish(); err != nil {
		return err
	}
	result, err := read.within(r.Context())
	if err != nil {
		return err
	}
	setHeaders(w, format.ContentType())
	for err == nil {
		page := any(result).(queries.Paged)
		if err = writePage(w, format, page); err == nil {
			if page.NextPage() == nil {
				return nil
			}
			q.export.Cursor = *page.NextPage()
			result, err = read.within(r.Context())
		}
	}
	_, _ = io.WriteString(w, export.Unfinished) // the client may be gone
	_ = http.NewResponseController(w).Flush()
	return cutShortError{fmt.Errorf("an export was cut short: %w", err)}
}

func writePage(w http.ResponseWriter, format export.Format, page queries.Paged) error {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(pageWriteTimeout)) // a writer without deadlines needs none moved
	return format.Write(w, page)
}
