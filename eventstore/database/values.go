package database

import (
	"encoding"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// UUID is the form in which an ID is a statement's argument. Left to itself, pgx would send the ID's text.
func UUID(id [16]byte) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

// UUIDs is UUID for a list. No IDs make an empty array, and not NULL.
func UUIDs[ID ~[16]byte](ids []ID) []pgtype.UUID {
	uuids := make([]pgtype.UUID, len(ids))
	for i, id := range ids {
		uuids[i] = UUID(id)
	}
	return uuids
}

// Time scans a time into UTC, and NULL as the zero time.
type Time struct{ Into *time.Time }

// ScanTimestamptz implements pgtype.TimestamptzScanner.
func (t Time) ScanTimestamptz(value pgtype.Timestamptz) error {
	*t.Into = value.Time.UTC()
	return nil
}

// ID scans NULL as the zero ID.
type ID struct{ Into *[16]byte }

// ScanUUID implements pgtype.UUIDScanner.
func (id ID) ScanUUID(value pgtype.UUID) error {
	*id.Into = value.Bytes
	return nil
}

// Text scans a value from its text, and leaves it alone for NULL.
type Text struct{ Into encoding.TextUnmarshaler }

// ScanText implements pgtype.TextScanner.
func (t Text) ScanText(value pgtype.Text) error {
	if !value.Valid {
		return nil
	}
	return t.Into.UnmarshalText([]byte(value.String))
}
