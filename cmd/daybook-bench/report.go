package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

type row struct {
	work        string
	connections int
	measurement
}

// report gives each rate as a multiple of T, the textbook design's payments on many connections.
type report struct {
	textbookMany, textbookOne row
	textbookSold              int64
	paymentsMany, paymentsOne row
	rows                      []row
	notes                     []string
}

func (r *report) addTextbook(connections int, many, one measurement, sold int64) {
	if r.textbookSold == 0 || many.rate() > r.textbookMany.rate() {
		r.textbookMany = row{"textbook payments (T)", connections, many}
	}
	if r.textbookSold == 0 || one.p50 < r.textbookOne.p50 {
		r.textbookOne = row{"textbook payments", 1, one}
	}
	r.textbookSold += sold
}

func (r *report) addPayments(connections int, many, one measurement) {
	r.paymentsMany, r.paymentsOne = row{"payments", connections, many}, row{"payments", 1, one}
}

func (r *report) add(work string, connections int, m measurement) {
	r.rows = append(r.rows, row{work, connections, m})
}

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *report) print(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nwork\tconnections\ta second\tp50 ms\tp99 ms\tratio to T\tCPU µs: server\tPostgreSQL\tload\t")
	t := r.textbookMany.rate()
	for _, row := range append([]row{r.textbookMany, r.textbookOne, r.paymentsMany, r.paymentsOne}, r.rows...) {
		connections := ""
		if row.connections > 0 {
			connections = strconv.Itoa(row.connections)
		}
		fmt.Fprintf(table, "%s\t%s\t%.0f\t%s\t%s\t%.1f\t%s\t%s\t%s\t\n",
			row.work, connections, row.rate(), milliseconds(row.p50), milliseconds(row.p99), row.rate()/t,
			row.each(row.cpu.server), row.each(row.cpu.database), row.each(row.cpu.load))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(to, "\nPayments: %.1f times the textbook design's rate; on one connection, %.2f times its median latency.\n%s\n",
		r.paymentsMany.rate()/t, float64(r.paymentsOne.p50)/float64(r.textbookOne.p50), strings.Join(r.notes, "\n"))
	return err
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", d.Seconds()*1000)
}

// each gives the share of one command in a total, in microseconds.
func (m measurement) each(total time.Duration) string {
	if m.cpu == (cpuTime{}) {
		return ""
	}
	return fmt.Sprintf("%.1f", float64(total.Microseconds())/float64(m.count))
}
