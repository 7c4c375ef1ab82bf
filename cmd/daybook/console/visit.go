package console

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"daybook/domain"
	"daybook/queries"
)

const maxFormBytes = 64 << 10

// visit is one request for a page. Templates see its exported fields and methods.
type visit struct {
	console *console
	w       http.ResponseWriter
	r       *http.Request
	session session
	// requestID is also that of each call to the API.
	requestID string
	// values are what the page's form shows: the query, or what was posted.
	values url.Values
	status int
	// eventual takes the read models as they are.
	eventual bool

	// User is zero until someone has signed in.
	User domain.Key
	// Fault is why the page's form was not accepted.
	Fault *problem
	// Done is the operation that an action has led here from.
	Done *outcome
}

// id is the path's ID or name, as one segment of another path.
func (v *visit) id() string { return url.PathEscape(v.r.PathValue("id")) }

func (v *visit) view() queries.View {
	return queries.View{Tenant: v.User.Tenant, Eventual: v.eventual}
}

func (v *visit) bounded() (context.Context, context.CancelFunc) {
	return context.WithTimeout(v.r.Context(), readTimeout)
}

// admit runs a page if its tenant has room for one.
func (v *visit) admit(page handler) error {
	found, _ := v.console.visits.LoadOrStore(v.session.Tenant, semaphore.NewWeighted(maxVisits))
	room := found.(*semaphore.Weighted)
	if !room.TryAcquire(1) {
		return errBusy
	}
	defer room.Release(1)
	return page(v)
}

func (v *visit) readForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	if v.r.ParseForm() != nil {
		return errBadForm
	}
	v.values = v.r.PostForm
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// together runs a page's reads at once, so that they share one wait for the read models.
func together(reads ...func() error) error {
	var group errgroup.Group
	for _, read := range reads {
		group.Go(func() (err error) {
			defer func() { // as the server does on a request's own goroutine
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			return read()
		})
	}
	return group.Wait()
}

// Tenant is the name of the tenant whose books are shown.
func (v *visit) Tenant() domain.TenantName { return v.session.Tenant }

// May reports whether the user's key has a role. It decides what is offered; the API decides what is done.
func (v *visit) May(role domain.Role) bool { return v.User.Role.Allows(role) }

// Path is the page's own.
func (v *visit) Path() string { return v.r.URL.EscapedPath() }

// Section is the first segment under Root.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, Root), "/")
	return section
}

// Value is what a field holds, without the spaces that pasting leaves around it.
func (v *visit) Value(name string) string { return strings.TrimSpace(v.values.Get(name)) }

// With is the address of this page's first part, with one parameter set or, by an empty value, removed.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Del("done")
	query.Del("again")
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return address(v.Path(), query)
}

// Filtered reports whether the page shows less than all there is.
func (v *visit) Filtered() bool {
	for name := range v.values {
		if name != "done" && name != "again" && name != "tz" && v.Value(name) != "" {
			return true
		}
	}
	return false
}

func address(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
