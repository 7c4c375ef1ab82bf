-- +goose Up
-- How far each JetStream stream has been filled. The stream's own last message says
-- so too and is preferred, but it is gone once it has aged out.
CREATE TABLE daybook.relay_cursors (
    stream   text PRIMARY KEY,
    sequence bigint NOT NULL,
    position bigint NOT NULL
) WITH (fillfactor = 10);
