package main

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

const (
	megabyte       = 1_000_000
	sampleInterval = 100 * time.Millisecond
)

// memory is the most that a process was seen to hold, in bytes. Where there is no /proc, it is zero.
type memory struct {
	// anonymous is heap and stacks, without the program's own code, which the kernel can drop.
	anonymous uint64
	// peak is everything resident, at its highest since the process began.
	peak uint64
}

func (m memory) String() string {
	if m.peak == 0 {
		return "memory not known"
	}
	return fmt.Sprintf("%d MB anonymous, peak %d MB resident", m.anonymous/megabyte, m.peak/megabyte)
}

func (m *memory) sample(pid int) {
	if process, err := procfs.NewProc(pid); err == nil {
		status, _ := process.NewStatus() // empty if it has just ended
		m.anonymous, m.peak = max(m.anonymous, status.RssAnon), max(m.peak, status.VmHWM)
	}
}

// watchMemory samples a process for as long as some work takes.
func watchMemory(pid int, work func() error) (most memory, err error) {
	done, samples := make(chan error), time.Tick(sampleInterval)
	go func() { done <- work() }()
	for {
		select {
		case <-samples:
			most.sample(pid)
		case err := <-done:
			most.sample(pid)
			return most, err
		}
	}
}
