// Package domain holds the ledger's rules: money, events, postings, and how each
// aggregate decides on a command and evolves by an event. Commands, projections and
// replay all share them. Nothing here reads a clock, draws a random number or does I/O.
package domain
