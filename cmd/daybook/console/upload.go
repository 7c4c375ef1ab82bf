package console

import (
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/queries"
)

const (
	// maxUploadFields and maxFieldBytes bound what comes before the file.
	maxUploadFields = 16
	maxFieldBytes   = 1 << 10
	// processorPrefix starts the name of each processor's account.
	processorPrefix = "processor:"
)

var errNoFile = domain.Invalid("file", "must be chosen")

// uploadForm is the form, under the result of a dry run if it follows one.
type uploadForm struct {
	Processors []string
	Trial      *settlement.Summary
}

func showUpload(v *visit) error {
	if !v.May(domain.RoleWrite) {
		return needs(domain.RoleWrite)
	}
	return uploadForm{}.show(v)
}

// show suggests the processors that have moved money. The form is of use without them.
func (f uploadForm) show(v *visit) error {
	var balances queries.List[queries.Balance]
	_ = reading(v, "/v1/balances", url.Values{"prefix": {processorPrefix}, "consistency": {"eventual"}}, &balances)()
	for _, balance := range balances.Data {
		f.Processors = append(f.Processors, strings.TrimPrefix(string(balance.Account), processorPrefix))
	}
	f.Processors = slices.Compact(f.Processors)
	return show(v, "upload", f)
}

// upload needs no key of its own: each line of a file is imported once, however often the file is sent.
func upload(v *visit) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, settlement.MaxBytes+maxFormBytes)
	summary, err := importFile(v)
	if err != nil {
		_, _ = io.Copy(io.Discard, v.r.Body) // a browser shows no answer until it has sent everything
		if v.reject(err); v.status == http.StatusForbidden {
			return v.Fault
		}
		return uploadForm{}.show(v)
	}
	if summary.DryRun {
		return uploadForm{Trial: summary}.show(v)
	}
	sealed, err := seal(v.console.sealer, v.summaryPurpose(), summary)
	if err != nil {
		return err
	}
	return v.redirect(address(Root+"settlements/imported", url.Values{"summary": {sealed}}))
}

func importFile(v *visit) (*settlement.Summary, error) {
	file, err := v.readUpToFile()
	if err != nil {
		return nil, err
	}
	query := with(v.filters("processor", "decimal", "dates", "tz"), "dry_run", strconv.FormatBool(v.Value("mode") != "import"))
	summary := new(settlement.Summary)
	return summary, ask(v, call{path: "/v1/settlements", query: query, body: file}, summary)
}

// readUpToFile reads the form's fields, and returns its file unread. The file is the form's last control for that reason.
func (v *visit) readUpToFile() (*multipart.Part, error) {
	parts, err := v.r.MultipartReader()
	if err != nil {
		return nil, errBadForm
	}
	v.values = url.Values{}
	for range maxUploadFields {
		part, err := parts.NextPart()
		if err != nil {
			return nil, errNoFile
		} else if part.FileName() != "" {
			return part, nil
		}
		value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
		if err != nil || len(value) > maxFieldBytes {
			return nil, errBadForm
		}
		v.values.Set(part.FormName(), string(value))
	}
	return nil, errBadForm
}

func showImported(v *visit) error {
	summary, ok := unseal[settlement.Summary](v.console.sealer, v.summaryPurpose(), v.Value("summary"))
	if !ok {
		return errNoPage
	}
	return show(v, "imported", &summary)
}

// summaryPurpose keeps one tenant's summary from opening for another.
func (v *visit) summaryPurpose() string { return "import summary of " + v.User.Tenant.String() }
