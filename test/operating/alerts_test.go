package operating_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

const docs = "../../docs"

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(docs, name))
	require.NoError(t, err)
	return string(text)
}

// findAll returns what the pattern's group matches, sorted and each once.
func findAll(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "promtool", args...)
	command.Dir, command.Stdin = filepath.Join(docs, "monitoring"), strings.NewReader(input)
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}

func TestAlertsPassTheirTestsAndHaveRunbooks(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "rules", "--lint-fatal", "alerts.yml")
	promtool(t, "", "test", "rules", "alerts_test.yml")

	alerts := findAll(`- alert: (\w+)`, readDoc(t, "monitoring/alerts.yml"))
	require.NotEmpty(t, alerts)
	assert.Equal(t, alerts, findAll(`(?m)^### (\w+)$`, readDoc(t, "monitoring.md")), "each has a runbook entry")
	assert.Equal(t, alerts, findAll(`(?m)^ +- alertname: (\w+)\n.*\n +exp_alerts:`, readDoc(t, "monitoring/alerts_test.yml")), "each is seen to fire")
}

func TestAlertsAndDocsNameTheMetricsThatExist(t *testing.T) {
	t.Parallel()
	m := startMonitored(t, rig.Install(t, rig.Postgres))
	page, rules := m.wholePage(t), readDoc(t, "monitoring/alerts.yml")
	promtool(t, page, "check", "metrics")

	assert.Subset(t, findAll(`(?m)^(daybook_\w+)`, page), findAll(`(daybook_\w+)`, rules))
	for _, series := range findAll(`(daybook_\w+\{\w+="\w+"\})`, rules) {
		assert.Contains(t, page, series)
	}
	ours := slices.DeleteFunc(findAll(`# TYPE (\w+)`, page), regexp.MustCompile(`^daybook_(go|process)_`).MatchString)
	assert.Equal(t, ours, findAll("`(daybook_\\w+)`", readDoc(t, "monitoring.md")))
}
