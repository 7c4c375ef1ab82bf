package domain

import "strconv"

// CheckpointPublished carries a signed checkpoint to whoever follows the log, so that it can be kept elsewhere.
type CheckpointPublished struct {
	// Size is the number of events that it covers, all of them before this one.
	Size       int64  `json:"size"`
	Checkpoint string `json:"checkpoint"`
}

// Type implements Fact.
func (*CheckpointPublished) Type() EventType { return "checkpoint.published" }

// CheckpointSubject is the stream of a tenant's checkpoint of one size. Its only event shares its ID, and so is stored once.
func CheckpointSubject(tenant TenantID, size int64) Subject {
	return Subject{prefix: "ckp_", Stream: nameID("checkpoint", tenant, strconv.FormatInt(size, 10))}
}
