package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommitIsSynchronousWhateverTheDatabaseSays(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	execute(t, log.pool(t), `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
	END $$`)
	store, pool := log.Connect(t), log.pool(t)
	// A deferred trigger runs as the transaction commits, and so sees the setting that counts.
	execute(t, pool, `
		CREATE TABLE commits (synchronous text);
		CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO commits VALUES (current_setting('synchronous_commit'));
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER witness AFTER INSERT ON daybook.events
			INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness()`)

	require.NoError(t, store.Append(t.Context(), newAppend()))

	var usual, used string
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT current_setting('synchronous_commit'), synchronous FROM commits").Scan(&usual, &used))
	require.Equal(t, "off", usual)
	require.Equal(t, "on", used)
}
