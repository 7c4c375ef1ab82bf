-- +goose Up
CREATE TABLE daybook.leases (
    name    text PRIMARY KEY,
    owner   uuid        NOT NULL,
    expires timestamptz NOT NULL
);
