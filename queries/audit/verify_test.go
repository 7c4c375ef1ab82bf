package audit_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"daybook/domain/merkle"
	"daybook/queries/audit"
)

func TestTamperingFailsVerification(t *testing.T) {
	t.Parallel()
	s, h := newServer(t), sales(t, 1500)
	signed, whole := s.sign(h), s.export(h)
	require.NoError(t, s.verify(whole, s.sign(h[:700])))
	lines := history(bytes.SplitAfter(whole, []byte("\n")))
	file := func(parts ...history) []byte { return bytes.Join(slices.Concat(parts...), nil) }

	for name, tc := range map[string]struct {
		export    []byte
		complaint string
	}{
		"edited":              {file(lines.edited(900, `:1000,`, `:1001,`)), `^line 901, event \S+: the event has been changed`},
		"removed":             {file(lines[:900], lines[901:]), `^line 901, .* index 901 where 900 is due`},
		"inserted":            {file(lines[:900], lines[3:4], lines[900:]), `^line 901, .* index 3 where 900 is due`},
		"reordered":           {file(lines[:5], lines[6:7], lines[5:6], lines[7:]), `^line 6, .* reordered`},
		"cut":                 {file(lines[:900]), `cut short.* after 900 events`},
		"cut inside a line":   {whole[:len(whole)-20], `cut short`},
		"cut before the seal": {file(lines[:900], lines[1501:]), `covers 1501 events, and the file has 900`},
		"added to":            {file(lines, lines[1:2]), `follows the checkpoint`},
		"empty":               {nil, `cut short`},
		"one endless line":    {bytes.Repeat([]byte("x"), 2<<20), `^line 1: it is longer`},
		"reformatted":         {file(lines.edited(0, `":`, `": `)), `reformats JSON`},

		"edited and hashed again":    {s.exportUnder(signed, h.edited(900, `:1000,`, `:1001,`)), `not those that were signed`},
		"reordered and hashed again": {s.exportUnder(signed, slices.Concat(h[:1], h[2:], h[1:2])), `not those that were signed`},
		"signed by another key":      {newServer(t).export(h), `not signed by the key`},

		"signed with an ID twice":     {s.export(slices.Concat(h, h[7:8])), `^line 1502, .* same ID`},
		"signed with a gap":           {s.export(h.edited(7, `"revision":0`, `"revision":1`)), `^line 8, .* revision 1 .* where 0 is due`},
		"signed with half a command":  {s.export(h.edited(7, `"last":true,`, ``)), `^line 9, .* lacks its last event`},
		"signed with another's event": {s.export(h.edited(7, `ten_01`, `ten_02`)), `^line 8, .* another tenant`},
		"signed without its start":    {s.export(h[1:]), `^line 1, .* does not create the tenant`},
	} {
		err := s.verify(tc.export, merkle.Checkpoint{})
		require.Error(t, err, name)
		assert.Regexp(t, tc.complaint, err.Error(), name)
	}
}

func TestARewrittenHistoryShowsOnlyAgainstAnEarlierCheckpoint(t *testing.T) {
	t.Parallel()
	s, h := newServer(t), sales(t, 20)
	earlier := s.sign(h[:10])
	for complaint, rewritten := range map[string]history{"has been rewritten": h.edited(4, `:1000,`, `:1,`), "has only 9": h[:9]} {
		require.NoError(t, s.verify(s.export(rewritten), merkle.Checkpoint{}))
		require.ErrorContains(t, s.verify(s.export(rewritten), earlier), complaint)
	}
}

func TestAnExportSurvivesBeingSavedAsText(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	export := string(s.export(sales(t, 3)))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	require.NoError(t, err)
	for _, saved := range []string{strings.ReplaceAll(export, "\n", "\r\n"), "\ufeff" + export, export + "\n", strings.TrimSpace(export), wide} {
		require.NoError(t, s.verify([]byte(saved), merkle.Checkpoint{}))
	}
}

func TestAnExportThatFailsHasNoCheckpoint(t *testing.T) {
	t.Parallel()
	s, h, lost := newServer(t), sales(t, 0), errors.New("lost")
	var out bytes.Buffer
	err := audit.Write(&out, func(yield func([]byte, error) bool) { _ = yield(h[0], nil) && yield(nil, lost) }, s.sign(h))
	require.ErrorIs(t, err, lost)
	require.ErrorIs(t, s.verify(out.Bytes(), merkle.Checkpoint{}), audit.ErrCut)
}

// FuzzExport shows that nothing breaks the reader, and that whatever verifies holds the events that were signed.
func FuzzExport(f *testing.F) {
	s, h := newServer(f), sales(f, 2)
	f.Add(s.export(h))
	f.Add([]byte("\ufeff{\"index\":0,\"hash\":\"\",\"event\":}\r\n{\"checkpoint\":\"\"}"))
	f.Fuzz(func(t *testing.T, export []byte) {
		var read history
		_, err := audit.Verify(t.Context(), bytes.NewReader(export), audit.Trust{VerifierKey: s.verifier}, func(e *audit.Entry) error {
			read = append(read, bytes.Clone(e.Stored))
			return nil
		})
		if err == nil {
			require.Equal(t, h, read)
		}
	})
}

// FuzzReplay has the server sign whatever it is given, so that the rules are reached.
func FuzzReplay(f *testing.F) {
	s, h := newServer(f), sales(f, 2)
	f.Add(h[2])
	f.Fuzz(func(t *testing.T, event []byte) {
		forger := server{t, s.signer, s.verifier}
		_, _ = audit.Replay(t.Context(), bytes.NewReader(forger.export(history{h[0], h[1], event})), audit.Trust{}, time.Time{}, nil)
	})
}
