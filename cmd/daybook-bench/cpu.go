package main

import (
	"context"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/procfs"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// cpuTime is user and system time together. It varies far less between runs than a rate does.
type cpuTime struct{ server, database, load time.Duration }

func (c cpuTime) minus(o cpuTime) cpuTime {
	return cpuTime{c.server - o.server, c.database - o.database, c.load - o.load}
}

// meter names the processes behind a ledger. Where there is no /proc, it reads zero.
type meter struct{ server, postmaster int }

func (m meter) read() (used cpuTime) {
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue // it has ended, and its time passes to its parent
		}
		own, children := time.Duration(stat.UTime+stat.STime)*tick, time.Duration(stat.CUTime+stat.CSTime)*tick
		switch {
		case stat.PID == os.Getpid():
			used.load += own
			used.server += children // commands such as `daybook rebuild`
		case stat.PID == m.server:
			used.server += own
		case m.postmaster != 0 && (stat.PID == m.postmaster || stat.PPID == m.postmaster):
			used.database += own + children
		}
	}
	return used
}

// start returns a function that tells how long the work since has taken, and at what cost.
func (m meter) start() func(count int64) measurement {
	before, started := m.read(), time.Now()
	return func(count int64) measurement {
		return measurement{count: count, elapsed: time.Since(started), cpu: m.read().minus(before)}
	}
}

// findPostmaster returns the parent of every PostgreSQL process, or 0 if /proc does not tell.
func findPostmaster(ctx context.Context, pool *pgxpool.Pool) (int, error) {
	var backend int
	if err := pool.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&backend); err != nil {
		return 0, err
	}
	if process, err := procfs.NewProc(backend); err == nil {
		stat, err := process.Stat()
		return stat.PPID, err
	}
	return 0, nil
}
