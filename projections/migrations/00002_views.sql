-- +goose Up
CREATE SCHEMA daybook_bi;

-- Whose rows each database role sees in the views of that schema.
CREATE TABLE daybook.viewers (
    role   name PRIMARY KEY,
    tenant uuid NOT NULL
);
