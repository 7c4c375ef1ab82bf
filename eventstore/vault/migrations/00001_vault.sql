-- +goose Up
CREATE TABLE daybook.vault_keys (
    version int PRIMARY KEY,
    salt    bytea NOT NULL,
    proof   bytea NOT NULL -- derived from the secret and the salt; it opens nothing
);

CREATE TABLE daybook.vault (
    owner       uuid NOT NULL,
    name        text NOT NULL,
    key_version int  NOT NULL,
    sealed      bytea NOT NULL,
    written_at  timestamptz NOT NULL,
    review_at   timestamptz, -- when to check whether a temporary entry is still needed
    PRIMARY KEY (owner, name)
);
CREATE INDEX ON daybook.vault (review_at) WHERE review_at IS NOT NULL;
