# One KurrentDB node for `make test-eventstore`. It has no TLS and no users, and its
# data goes with the container, so it is for tests only. See docs/eventstoredb.md.
services:
  eventstore:
    image: ${KURRENTDB_IMAGE:-kurrentplatform/kurrentdb:26.1.1}
    environment:
      KURRENTDB_INSECURE: "true"
      KURRENTDB_RUN_PROJECTIONS: None
      KURRENTDB_TELEMETRY_OPTOUT: "true"
    ports:
      - 127.0.0.1:2113:2113
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:2113/health/live"]
      interval: 2s
      timeout: 2s
      retries: 60
