-- +goose Up
CREATE TABLE daybook.log (
    identity uuid NOT NULL,
    single   boolean PRIMARY KEY DEFAULT true CHECK (single)
);
INSERT INTO daybook.log (identity) VALUES (gen_random_uuid());

CREATE TABLE daybook.events (
    position bigint PRIMARY KEY,
    revision bigint  NOT NULL,
    id       uuid    NOT NULL,
    stream   uuid    NOT NULL,
    closes   boolean NOT NULL, -- whether this is the last event of its append
    data     bytea   NOT NULL,
    UNIQUE (stream, revision)
);

-- Most events open a stream that shares their ID. The index above already keeps
-- those unique, and leaving them out here saves a random write for each payment.
CREATE UNIQUE INDEX events_id_key ON daybook.events (id) WHERE id <> stream;

-- +goose StatementBegin
CREATE FUNCTION daybook.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the log is append-only: % on % is refused', TG_OP, TG_TABLE_NAME;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON daybook.events
    FOR EACH STATEMENT EXECUTE FUNCTION daybook.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON daybook.log
    FOR EACH STATEMENT EXECUTE FUNCTION daybook.refuse_change();
ALTER TABLE daybook.events ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE daybook.log ENABLE ALWAYS TRIGGER append_only;

-- Stores a group of appends that share no stream and no ID. The arrays hold one element
-- for each event; appends numbers its append from 1, and decided is set on an append's
-- first event. It returns the position and ID of the log's last event before it, and the events
-- that were at fault, whose appends it left out.
--
-- The plan is made once and may be made while the table is empty, so it is held to the indexes.
-- +goose StatementBegin
CREATE FUNCTION daybook.append(
    lock_key bigint, patience text, max_delay interval, max_lead interval,
    appends int[], ids uuid[], streams uuid[], revisions bigint[], decided timestamptz[], datas bytea[],
    OUT head bigint, OUT head_id uuid, OUT faulty bigint[], OUT faults text[]
) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
    clock    timestamptz;
    rejected int[];
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    PERFORM set_config('lock_timeout', patience, true), pg_advisory_xact_lock(lock_key);
    clock := clock_timestamp();
    SELECT position, id INTO head, head_id FROM daybook.events ORDER BY position DESC LIMIT 1;
    head := coalesce(head, 0);

    SELECT array_agg(n), array_agg(fault), coalesce(array_agg(DISTINCT append), '{}') INTO faulty, faults, rejected
    FROM (
        SELECT e.n, e.append,
            CASE
                WHEN (SELECT true FROM daybook.events s WHERE s.id = e.id AND s.id <> s.stream) THEN 'duplicate'
                WHEN namesake.id = e.id THEN 'duplicate'
                WHEN e.append = appends[e.n - 1] THEN NULL
                WHEN e.id = streams[e.n] AND namesake.id IS NOT NULL THEN 'conflict'
                WHEN e.id <> streams[e.n] AND revisions[e.n] <> coalesce((
                    SELECT s.revision + 1 FROM daybook.events s WHERE s.stream = streams[e.n]
                    ORDER BY s.revision DESC LIMIT 1), 0) THEN 'conflict'
                WHEN decided[e.n] NOT BETWEEN clock - max_delay AND clock + max_lead THEN 'untimely'
            END AS fault
        FROM unnest(appends, ids) WITH ORDINALITY AS e (append, id, n)
        LEFT JOIN LATERAL (
            SELECT s.id FROM daybook.events s WHERE s.stream = e.id AND s.revision = 0 LIMIT 1
        ) namesake ON true
        OFFSET 0 -- or each event would be judged twice
    ) judged WHERE fault IS NOT NULL;

    -- Subscripts keep the events' bytes from being copied from step to step.
    INSERT INTO daybook.events (position, revision, id, stream, closes, data)
    SELECT head + row_number() OVER (ORDER BY n), revisions[n], ids[n], streams[n], append IS DISTINCT FROM appends[n + 1], datas[n]
    FROM unnest(appends) WITH ORDINALITY AS e (append, n)
    WHERE append <> ALL (rejected);
END $$;
-- +goose StatementEnd

-- The frequent reads are functions to keep their plans, which prepared statements could not do behind a pooler.

-- +goose StatementBegin
CREATE FUNCTION daybook.head() RETURNS bigint LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN coalesce((SELECT max(position) FROM daybook.events), 0);
END $$;
-- +goose StatementEnd

-- Returns the events after a position, through the append that reaches so many events or bytes.
-- +goose StatementBegin
CREATE FUNCTION daybook.scan(after bigint, events int, bytes int) RETURNS SETOF daybook.events LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
    e daybook.events;
BEGIN
    FOR e IN SELECT * FROM daybook.events WHERE position > after ORDER BY position LOOP
        RETURN NEXT e;
        events := events - 1;
        bytes := bytes - octet_length(e.data);
        EXIT WHEN e.closes AND (events <= 0 OR bytes <= 0);
    END LOOP;
END $$;
-- +goose StatementEnd

-- Reads a range of each of many streams, and numbers the ranges from 1.
-- +goose StatementBegin
CREATE FUNCTION daybook.read(streams uuid[], lows bigint[], highs bigint[])
RETURNS TABLE ("position" bigint, revision bigint, id uuid, stream uuid, data bytea, n bigint) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
BEGIN
    RETURN QUERY
    SELECT e.position, e.revision, e.id, e.stream, e.data, wanted.n
    FROM unnest(streams, lows, highs) WITH ORDINALITY AS wanted (stream, low, high, n), LATERAL (
        SELECT * FROM daybook.events s
        WHERE s.stream = wanted.stream AND s.revision >= wanted.low AND s.revision < wanted.high ORDER BY s.revision
    ) e;
END $$;
-- +goose StatementEnd
