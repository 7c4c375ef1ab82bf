-- +goose Up
-- The largest tree that each tenant's key has signed. No rebuild touches it.
CREATE TABLE daybook.signed_trees (
    tenant uuid PRIMARY KEY,
    era    text   NOT NULL, -- ends the origin, and names the key's entry in the vault
    size   bigint NOT NULL DEFAULT 0,
    root   bytea  NOT NULL DEFAULT ''
);

CREATE TABLE daybook.checkpoint_rounds (
    started timestamptz NOT NULL,
    single  boolean PRIMARY KEY DEFAULT true CHECK (single)
);
INSERT INTO daybook.checkpoint_rounds VALUES (now());
