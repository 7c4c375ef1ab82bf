-- +goose Up
CREATE TABLE daybook.imports (
    tenant  uuid PRIMARY KEY,
    root    bytea NOT NULL, -- of the export, so that only the same one can resume
    through bigint          -- the position of its last event, once all are stored
);
