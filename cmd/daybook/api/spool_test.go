package api

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections"
)

// patientRecorder lets a handler move its deadlines.
type patientRecorder struct{ *httptest.ResponseRecorder }

func (patientRecorder) SetReadDeadline(time.Time) error  { return nil }
func (patientRecorder) SetWriteDeadline(time.Time) error { return nil }

func TestAFileWithNoRoomOnTheDiskIsToldToComeBack(t *testing.T) {
	s := &server{Config: Config{Brake: projections.NewBrake(nil)}, admission: newAdmission(1)}
	s.admission.spools = newRoom[domain.TenantID](64 << 10)
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, importPath+"?processor=external", bytes.NewReader(make([]byte, 64<<10)))

	err := s.handleImport(patientRecorder{httptest.NewRecorder()}, r, route{handle: newImports(s).serve}, domain.Key{})
	require.ErrorIs(t, err, errNoRoom)
	assert.Empty(t, s.admission.spools.held)
}
