package domain

// AdminSubject is the stream of an administrative act whose effect is kept outside the log. Its only event shares its ID.
func AdminSubject(id EventID) Subject { return Subject{prefix: "adm_", Stream: id} }

// CheckpointRekeyed says that the key which signed the tenant's checkpoints was replaced.
type CheckpointRekeyed struct {
	// VerifierKey is the public half of the new key.
	VerifierKey string `json:"verifier_key"`
}

// Type implements Fact.
func (*CheckpointRekeyed) Type() EventType { return "checkpoint.rekeyed" }

// BIRoleCreated says that a database role was given sight of the tenant's rows.
type BIRoleCreated struct {
	Name string `json:"name"`
}

// Type implements Fact.
func (*BIRoleCreated) Type() EventType { return "bi_role.created" }

// BIRoleDropped says that such a role was removed.
type BIRoleDropped struct {
	Name string `json:"name"`
}

// Type implements Fact.
func (*BIRoleDropped) Type() EventType { return "bi_role.dropped" }
