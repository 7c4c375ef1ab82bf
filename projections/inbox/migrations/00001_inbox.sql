-- +goose Up
CREATE TABLE daybook.inbox (
    consumer   text NOT NULL,
    event      uuid NOT NULL,
    handled_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer, event)
);
