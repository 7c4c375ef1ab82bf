package overload_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
	"daybook/test/testdb"
)

// A table that cannot grow fails one statement, and PostgreSQL goes on.
func TestADiskTooFullForTheLogsTable(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s, db := newShop(t, in.Start(t), in.NewTenant(t).Key), connect(t, in.DatabaseURL)
	s.Must(rig.Sale("before", 1))
	execute(t, db, `
		CREATE SEQUENCE public.tries;
		CREATE FUNCTION public.no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('public.tries'); RAISE disk_full; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON daybook.events FOR EACH ROW EXECUTE FUNCTION public.no_room()`)

	requireComeBack(t, s.Once(rig.Sale("meanwhile", 10)), "unavailable")
	assert.Equal(t, 1, fetch[int](t, db, "SELECT last_value FROM public.tries"), "it is refused without another try")
	assert.True(t, s.Must(rig.Sale("before", 1)).Replayed)
	assert.EqualValues(t, 1, s.Balance("main"))

	execute(t, db, "DROP FUNCTION public.no_room CASCADE")
	assert.False(t, s.Must(rig.Sale("meanwhile", 10)).Replayed)
	s.CheckBooks()
}

// A write-ahead log that cannot grow brings PostgreSQL down, and keeps it from starting.
func TestADiskTooFullForThePrivatePostgreSQLToRun(t *testing.T) {
	t.Parallel()
	disk, in := newQuota(t), rig.Private(t)
	in.Env = []string{"PATH=" + string(disk) + string(os.PathListSeparator) + os.Getenv("PATH")}
	node := in.Start(t)
	s := newShop(t, node, domain.KeySecret(node.ReadData(t, "demo.key")))

	db := connect(t, node.ReadData(t, "database.url"))
	execute(t, db, "SELECT pg_switch_wal()")
	execute(t, db, "CHECKPOINT") // makes the next segment, which could not be made under the limit
	disk.limit(t, node, 1<<20)
	node.AwaitLog(t, "the private PostgreSQL is running again")
	s.await(rig.Sale("first", 1))

	var acknowledged []rig.Request
	rig.Await(t, "the disk to fill", func() bool {
		for len(acknowledged) < 5000 {
			request := rig.Sale(fmt.Sprint("order-", len(acknowledged)), 1)
			if answer := s.Once(request); answer.Status != http.StatusCreated {
				requireComeBack(t, answer, "unavailable")
				return strings.Contains(node.ReadData(t, "postgres/postgres.log"), "File too large") // or else the machine stalled
			}
			acknowledged = append(acknowledged, request)
		}
		return false
	})
	disk.limit(t, node, 16<<10)
	node.AwaitLog(t, "the private PostgreSQL needs attention")
	requireComeBack(t, s.Once(rig.Sale("meanwhile", 1)), "unavailable")

	disk.lift(t)
	s.await(rig.Sale(fmt.Sprint("order-", len(acknowledged)), 1))
	for _, answer := range s.Race(acknowledged...) {
		require.True(t, answer.Replayed, "an acknowledged payment was lost")
	}
	assert.EqualValues(t, len(acknowledged)+2, s.Balance("main"))
	s.CheckBooks()
}

// quota is a folder with PostgreSQL's programs, whose server can write no file beyond the size that is set when it starts.
type quota string

func newQuota(t *testing.T) quota {
	programs := fetch[string](t, connect(t, testdb.URL(t)), "SELECT setting FROM pg_config WHERE name = 'BINDIR'")
	dir, err := os.MkdirTemp("/tmp", "daybook-quota-") // root's PostgreSQL runs as a user who cannot reach t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	server := fmt.Sprintf("#!/usr/bin/env bash\nif [ -e %[1]q ]; then ulimit -f $(cat %[1]q); fi\nexec %[2]q \"$@\"\n",
		filepath.Join(dir, "kibibytes"), filepath.Join(programs, "postgres"))
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "postgres"), []byte(server), 0o755))
	require.NoError(t, os.Symlink(filepath.Join(programs, "initdb"), filepath.Join(dir, "initdb")))
	return quota(dir)
}

// limit takes effect by ending the node's PostgreSQL at once, if it is running.
func (q quota) limit(t *testing.T, node *rig.Node, bytes int) {
	require.NoError(t, os.WriteFile(filepath.Join(string(q), "kibibytes"), []byte(strconv.Itoa(bytes>>10)), 0o644))
	text, _ := os.ReadFile(node.DataPath("postgres/data/postmaster.pid"))
	line, _, _ := strings.Cut(string(text), "\n")
	if pid, err := strconv.Atoi(line); err == nil && pid > 1 {
		_ = syscall.Kill(pid, syscall.SIGQUIT) // it may just have ended by itself
	}
}

func (q quota) lift(t *testing.T) {
	require.NoError(t, os.Remove(filepath.Join(string(q), "kibibytes")))
}
