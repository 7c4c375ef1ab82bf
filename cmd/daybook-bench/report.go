package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	rateHeadings = "connections\ta second\tp50 ms\tp99 ms\t"
	cpuHeadings  = "CPU µs: server\tPostgreSQL\tload\t"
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
	rows                      []row
	peers                     []peerResult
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

func (r *report) add(work string, connections int, m measurement) {
	r.rows = append(r.rows, row{work, connections, m})
}

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// find returns Daybook's figures for work that has been measured.
func (r *report) find(work string) row {
	return r.rows[slices.IndexFunc(r.rows, func(row row) bool { return row.work == work })]
}

func (r *report) print(to io.Writer) error {
	table, t := newTable(to, "work\t"+rateHeadings+cpuHeadings+"ratio to T\t  target"), r.textbookMany.rate()
	for _, row := range append([]row{r.textbookMany, r.textbookOne}, r.rows...) {
		fmt.Fprintf(table, "%s%s%.1f\t  %s\n", row.cells(), row.cpuCells(), row.rate()/t, targets[row.work].judge(row.measurement, t))
	}
	for _, peer := range r.peers {
		fmt.Fprintf(table, "\n%s\t%srefused\tDaybook's rate, times this\t\n", peer.name, rateHeadings)
		for _, row := range peer.rows {
			fmt.Fprintf(table, "%s%d\t%.1f\t\n", row.cells(), row.refused, r.find(row.work).rate()/row.rate())
		}
	}
	fmt.Fprintf(table, "\nOn one connection, a payment takes %.2f times the textbook design's median.\n",
		float64(r.find(workOneByOne).p50)/float64(r.textbookOne.p50))
	return errors.Join(table.Flush(), r.printNotes(to))
}

func (r *report) printNotes(to io.Writer) error {
	_, err := fmt.Fprintln(to, strings.Join(r.notes, "\n"))
	return err
}

func newTable(to io.Writer, headings string) *tabwriter.Writer {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\n"+headings)
	return table
}

func (r row) cells() string {
	connections := ""
	if r.connections > 0 {
		connections = strconv.Itoa(r.connections)
	}
	return fmt.Sprintf("%s\t%s\t%.0f\t%s\t%s\t", r.work, connections, r.rate(), milliseconds(r.p50), milliseconds(r.p99))
}

// cpuCells gives the time spent on each command.
func (m measurement) cpuCells() string {
	if m.cpu == (cpuTime{}) {
		return "\t\t\t"
	}
	each := func(total time.Duration) float64 { return float64(total.Microseconds()) / float64(m.count) }
	return fmt.Sprintf("%.1f\t%.1f\t%.1f\t", each(m.cpu.server), each(m.cpu.database), each(m.cpu.load))
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", d.Seconds()*1000)
}
