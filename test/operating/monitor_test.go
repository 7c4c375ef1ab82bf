package operating_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

var (
	servingMetrics = regexp.MustCompile(`"msg":"serving metrics","address":"([^"]+)"`)
	unread         = regexp.MustCompile(`(?m)^daybook_(state_readable|follower_healthy)\{.*\} 0$`)
)

// monitor is a node with its metrics.
type monitor struct {
	*rig.Node
	url string
}

func startMonitored(t *testing.T, in *rig.Installation, flags ...string) monitor {
	t.Helper()
	node := in.Start(t, append(flags, "--metrics-listen", "127.0.0.1:0")...)
	return monitor{node, "http://" + servingMetrics.FindStringSubmatch(node.Stderr())[1] + "/metrics"}
}

func (m monitor) page(t *testing.T) string {
	t.Helper()
	return fetch(t, http.DefaultClient, m.url)
}

// wholePage waits for one that lacks nothing, since a scrape leaves out what it cannot read in time.
func (m monitor) wholePage(t *testing.T) (page string) {
	t.Helper()
	rig.Await(t, "a scrape to read everything", func() bool {
		page = m.page(t)
		return !unread.MatchString(page)
	})
	return page
}

func (m monitor) scrape(t *testing.T) map[string]float64 {
	t.Helper()
	return seriesOn(t, m.page(t))
}

// seriesOn returns each series' value, by its name and labels as the page spells them, less the prefix.
func seriesOn(t *testing.T, page string) map[string]float64 {
	t.Helper()
	values := make(map[string]float64)
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, prefixed := strings.CutPrefix(strings.TrimSpace(line), "daybook_")
		require.True(t, prefixed, line)
		gap := strings.LastIndex(line, " ")
		value, err := strconv.ParseFloat(line[gap+1:], 64)
		require.NoError(t, err)
		values[line[:gap]] = value
	}
	return values
}

// rises requires the series to exist before they are provoked, and to be higher after.
func (m monitor) rises(t *testing.T, provoke func(), series ...string) {
	t.Helper()
	var before map[string]float64
	rig.Await(t, fmt.Sprint(series, " to exist"), func() bool {
		before = m.scrape(t)
		return !slices.ContainsFunc(series, func(name string) bool { _, shown := before[name]; return !shown })
	})
	provoke()
	for _, name := range series {
		rig.Await(t, name+" to rise", func() bool { return m.scrape(t)[name] > before[name] })
	}
}

// reaches waits for the series to have these values, all in one scrape, which it returns.
func (m monitor) reaches(t *testing.T, want map[string]float64) (now map[string]float64) {
	t.Helper()
	rig.Await(t, fmt.Sprint(want), func() bool {
		now = m.scrape(t)
		for name, value := range want {
			if got, shown := now[name]; !shown || got != value {
				return false
			}
		}
		return true
	})
	return now
}
