-- +goose Up
-- One row for the secret, and a second while it is being replaced.
CREATE TABLE daybook.vault_keys (
    version     int PRIMARY KEY,
    salt        bytea NOT NULL,
    sealed_root bytea NOT NULL, -- the same root in every row; that it opens is the proof of a secret
    active      boolean NOT NULL -- false while nodes may still object
);

CREATE TABLE daybook.vault (
    owner       uuid NOT NULL,
    name        text NOT NULL,
    key_version int  NOT NULL REFERENCES daybook.vault_keys, -- so no key is retired while it seals anything, nor used after
    sealed      bytea NOT NULL,
    written_at  timestamptz NOT NULL,
    review_at   timestamptz, -- when to check whether a temporary entry is still needed
    PRIMARY KEY (owner, name)
);
CREATE INDEX ON daybook.vault (review_at) WHERE review_at IS NOT NULL;
