package console

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"daybook/domain"
	"daybook/queries"
)

//go:embed layout.html parts.html pages
var sources embed.FS

// templates holds each page by its file's name. A page defines title and main, and may define heading and actions.
var templates = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(functions).ParseFS(sources, "*.html"))
	files, _ := fs.Glob(sources, "pages/*.html") // fails only for a malformed pattern
	pages := make(map[string]*template.Template)
	for _, file := range files {
		pages[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(sources, file))
	}
	return pages
})

var functions = template.FuncMap{
	"money": amountIn, "total": totalIn, "count": count,
	"words": words, "sentence": sentence, "tone": toneOf, "refusal": refusalOf, "timeline": timeline,
	"link": linkTo, "statement": statementOf, "stamp": stamp, "since": since,

	"paymentStatuses":   options(domain.PaymentStatuses...),
	"operationStatuses": options(domain.OperationStatuses...),
	"operationTypes":    options(domain.OperationTypes...),
	"disputeStatuses":   options(domain.DisputeStatuses...),
	"holdStatuses":      options[domain.DebitStatus]("authorized", "partially_captured", "captured", "voided", "expired"),
	"payoutStatuses":    options[domain.DebitStatus]("pending", "unknown", "succeeded", "failed", "reversed"),
}

// page is what a template is given.
type page[T any] struct {
	*visit
	Data T
}

// show writes nothing unless the whole page can be rendered.
func show[T any](v *visit, name string, data T) error {
	var html bytes.Buffer
	if err := templates()[name].Execute(&html, page[T]{v, data}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = html.WriteTo(v.w) // fails only if the browser has gone
	return nil
}

// field is a form's control, with what it holds.
type field struct {
	Kind, Name, Label, Value string
	Options                  []string
	Invalid                  bool
}

// Field describes an input of a kind such as text or date.
func (v *visit) Field(kind, name, label string) field {
	return field{Kind: kind, Name: name, Label: label, Value: v.Value(name), Invalid: v.Invalid(name)}
}

// Choice describes a select. It also offers a value that came in the address, so that no filter is hidden.
func (v *visit) Choice(name, label string, options []string) field {
	f := v.Field("select", name, label)
	if f.Options = options; f.Value != "" && !slices.Contains(options, f.Value) {
		f.Options = append(slices.Clip(options), f.Value)
	}
	return f
}

// Invalid reports whether a field is the one at fault.
func (v *visit) Invalid(name string) bool { return v.Fault != nil && v.Fault.Field == name }

func options[T ~string](values ...T) func() []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return func() []string { return names }
}

// pager holds the addresses of a list's other parts, where there are any.
type pager struct{ First, Next string }

// Pager describes the links under a part of a list.
func (v *visit) Pager(next *queries.Cursor) (p pager) {
	if v.Value("cursor") != "" {
		p.First = v.With("cursor", "")
	}
	if next != nil {
		p.Next = v.With("cursor", string(*next))
	}
	return p
}

// anchor is a link that may lead to where its reader is.
type anchor struct {
	Label, Href string
	Current     bool
}

// Nav links to a section, and stands for any others that are named too.
func (v *visit) Nav(label string, sections ...string) anchor {
	return anchor{label, Root + sections[0], slices.Contains(sections, v.Section())}
}

// Tab links to this page with a parameter changed.
func (v *visit) Tab(label, name, value string) anchor {
	return anchor{label, v.With(name, value), v.Value(name) == value}
}
