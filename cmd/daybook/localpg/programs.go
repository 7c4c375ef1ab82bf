package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const (
	oldestMajor = 14
	anyMajor    = 0
)

// installPatterns are where packages put the server's programs, off the PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
	"/usr/pgsql-*/bin",                  // PostgreSQL's own RPMs
	"/usr/libexec/postgresql*",          // Alpine
	"/opt/homebrew/opt/postgresql*/bin", // Homebrew, on Apple silicon
	"/usr/local/opt/postgresql*/bin",    // Homebrew, on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// programs is one installation of the PostgreSQL server.
type programs struct {
	dir   string
	major int
}

func (p programs) postgres() string { return filepath.Join(p.dir, "postgres") }
func (p programs) initdb() string   { return filepath.Join(p.dir, "initdb") }

func searchPath() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	return dirs
}

// findPrograms picks the first installation of the given major version, or for
// anyMajor the newest.
func findPrograms(ctx context.Context, as account, dirs []string, major int) (programs, error) {
	var best programs
	for _, dir := range dirs {
		found, ok := inspect(ctx, as, dir)
		if ok && found.major > best.major && (major == anyMajor || major == found.major) {
			best = found
		}
	}
	switch {
	case ctx.Err() != nil:
		return programs{}, ctx.Err()
	case best.major >= oldestMajor:
		return best, nil
	case major != anyMajor:
		return programs{}, fmt.Errorf("its data needs PostgreSQL %d, which is not installed: install that version, as in `%s`",
			major, installCommand(major))
	}
	return programs{}, fmt.Errorf("PostgreSQL %d or later is not installed: run `%s`, or give --database-url",
		oldestMajor, installCommand(anyMajor))
}

// inspect runs the server as the account, and so passes over an installation
// that only root can reach.
func inspect(ctx context.Context, as account, dir string) (programs, bool) {
	p := programs{dir: dir}
	if _, err := exec.LookPath(p.initdb()); err != nil || !filepath.IsAbs(dir) {
		return programs{}, false
	}
	out, err := as.command(ctx, p.postgres(), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return programs{}, false
	}
	p.major, err = strconv.Atoi(string(match[1]))
	return p, err == nil
}

// dataMajor is the version that made the home's data, or anyMajor if it has none.
func dataMajor(h home) (int, error) {
	if _, err := os.Stat(h.path(dataDir)); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	path := h.path(dataDir, "PG_VERSION")
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major < oldestMajor {
		return 0, fmt.Errorf("%s holds %q, which is not a supported version", path, text)
	}
	return major, nil
}

func installCommand(major int) string {
	for _, manager := range []struct{ name, latest, versioned string }{
		{"apt-get", "sudo apt-get install postgresql", "sudo apt-get install postgresql-%d"},
		{"dnf", "sudo dnf install postgresql-server", "sudo dnf install postgresql%d-server"},
		{"pacman", "sudo pacman -S postgresql", "sudo pacman -U postgresql-%d.*.pkg.tar.zst"},
		{"apk", "sudo apk add postgresql", "sudo apk add postgresql%d"},
		{"brew", "brew install postgresql@17", "brew install postgresql@%d"},
	} {
		if _, err := exec.LookPath(manager.name); err != nil {
			continue
		}
		if major == anyMajor {
			return manager.latest
		}
		return fmt.Sprintf(manager.versioned, major)
	}
	return "apt-get install postgresql"
}
