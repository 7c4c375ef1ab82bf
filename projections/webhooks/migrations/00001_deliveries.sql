-- +goose Up
-- Every event through this position has had its deliveries made, whether or not they are still kept.
CREATE TABLE daybook.webhook_cursor (position bigint NOT NULL);
INSERT INTO daybook.webhook_cursor VALUES (0);

CREATE TABLE daybook.webhook_deliveries (
    tenant      uuid   NOT NULL,
    endpoint    uuid   NOT NULL,
    event       uuid   NOT NULL,
    position    bigint NOT NULL, -- the event's; its bytes stay in the log
    replay      bigint NOT NULL DEFAULT 0, -- the position of the latest request to send it again
    occurred_at timestamptz NOT NULL,
    due_at      timestamptz DEFAULT now(),
    finished_at timestamptz,
    tries       int    NOT NULL DEFAULT 0, -- since it was made or replayed
    type        text   NOT NULL,
    status      text   NOT NULL DEFAULT 'pending',
    attempts    jsonb  NOT NULL DEFAULT '[]',
    PRIMARY KEY (tenant, position, endpoint)
);
CREATE INDEX ON daybook.webhook_deliveries (endpoint, due_at, position) WHERE due_at IS NOT NULL;
CREATE INDEX ON daybook.webhook_deliveries (tenant, position) WHERE status = 'failed';
CREATE INDEX ON daybook.webhook_deliveries (finished_at) WHERE finished_at IS NOT NULL;
