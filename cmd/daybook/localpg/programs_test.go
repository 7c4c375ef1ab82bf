package localpg

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func fakeInstallation(t *testing.T, version string) string {
	t.Helper()
	dir := t.TempDir()
	script := []byte("#!/bin/sh\necho 'postgres (PostgreSQL) " + version + "'\n")
	for _, name := range []string{"postgres", "initdb"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), script, 0o700))
	}
	return dir
}

// Not parallel: a script cannot be run while another test's fork has it open for writing.
func TestFindPrograms(t *testing.T) {
	v13, v15, v18 := fakeInstallation(t, "13.20"), fakeInstallation(t, "15.4 (Debian 15.4-1)"), fakeInstallation(t, "18beta1")
	all := []string{t.TempDir(), v15, v18, v13}
	for name, tc := range map[string]struct {
		dirs      []string
		major     int
		want, err string
	}{
		"the newest for new data":   {dirs: all, want: v18},
		"the data's own version":    {dirs: all, major: 15, want: v15},
		"the data's version absent": {dirs: all, major: 16, err: "needs PostgreSQL 16.*`.*postgresql.*`"},
		"only one that is too old":  {dirs: []string{v13}, err: "14 or later.*`.*postgresql.*`"},
		"none":                      {err: "14 or later.*`.*postgresql.*`"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := findPrograms(t.Context(), currentAccount(), tc.dirs, tc.major)
			require.Equal(t, tc.want, got.dir)
			if tc.err == "" {
				require.NoError(t, err)
			} else {
				require.Regexp(t, tc.err, err)
			}
		})
	}
}

func TestDataOfAnotherVersionIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	srv, err := newServer(dir)
	require.NoError(t, err)
	require.NoError(t, srv.account.mkdir(srv.home.path(dataDir)))
	version := srv.home.path(dataDir, "PG_VERSION")
	require.NoError(t, os.WriteFile(version, []byte("99\n"), 0o600))

	_, err = Open(t.Context(), dir)
	require.ErrorContains(t, err, "needs PostgreSQL 99")
	require.FileExists(t, version)
}

func TestProgramsGetNoneOfOurEnvironment(t *testing.T) {
	t.Setenv("DAYBOOK_SECRET", "private")
	t.Setenv("PGOPTIONS", "private")
	out, err := currentAccount().command(t.Context(), "env").Output()
	require.NoError(t, err)
	require.NotRegexp(t, "DAYBOOK_SECRET|PGOPTIONS", string(out))
}
