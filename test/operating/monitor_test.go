package operating_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

var servingMetrics = regexp.MustCompile(`"msg":"serving metrics","address":"([^"]+)"`)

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

// scrape returns each series' value, by its name and labels as the page spells them, less the prefix.
func (m monitor) scrape(t *testing.T) map[string]float64 {
	t.Helper()
	values := make(map[string]float64)
	for line := range strings.Lines(m.page(t)) {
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
	before := m.scrape(t)
	provoke()
	for _, name := range series {
		require.Contains(t, before, name)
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
