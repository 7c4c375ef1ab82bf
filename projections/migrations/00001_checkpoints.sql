-- +goose Up
CREATE SCHEMA daybook_read;

-- The log from which the read models are derived.
CREATE TABLE daybook.followed_log (
    identity uuid NOT NULL,
    single   boolean PRIMARY KEY DEFAULT true CHECK (single)
);

CREATE TABLE daybook.checkpoints (
    projection text PRIMARY KEY,
    version    int    NOT NULL,
    position   bigint NOT NULL
) WITH (fillfactor = 10);
