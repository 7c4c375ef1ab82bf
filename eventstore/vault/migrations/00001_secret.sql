-- +goose Up
CREATE TABLE daybook.vault_keys (
    version int PRIMARY KEY,
    salt    bytea NOT NULL,
    proof   bytea NOT NULL -- derived from the secret and the salt; it opens nothing
);
