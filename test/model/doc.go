// Package model tests the whole ledger, in one process on a real PostgreSQL, against a
// simple model of it, and the domain against a processor behind a faulty network.
// The seed is fixed; to explore further:
//
//	go test ./test/model -rapid.seed=0 -rapid.checks=1000
package model
