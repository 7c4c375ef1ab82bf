package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func helpOf(t *testing.T, command string) string {
	t.Helper()
	var printed strings.Builder
	parser := kong.Must(new(cli), append(grammar(), kong.Writers(&printed, &printed), kong.Exit(func(int) {}))...)
	_, _ = parser.Parse(append(strings.Fields(command)[1:], "--help")) // with no exit, it goes on to miss the arguments
	return printed.String()
}

func TestHelpShowsOnlyTheFlagsThatApply(t *testing.T) {
	assert.Contains(t, helpOf(t, "daybook audit import"), "--data-dir")
	assert.Contains(t, helpOf(t, "daybook sandbox"), "--log-level")
	for _, command := range []string{"daybook", "daybook audit verify", "daybook reconcile", "daybook sandbox", "daybook version"} {
		assert.NotContains(t, helpOf(t, command), "--data-dir", command)
	}
}

func TestExamplesAreShownAndUseRealFlags(t *testing.T) {
	example := regexp.MustCompile(`(?m)^\tdaybook ([^>\n]*)`)
	file := regexp.MustCompile(`\S+\.(pem|csv|key|whsec|secret)\b`) // the parser opens these
	for command, detail := range details {
		assert.Contains(t, helpOf(t, command), strings.TrimSpace(example.FindString(detail)), command)
		lines := example.FindAllStringSubmatch(strings.ReplaceAll(detail, "\\\n", ""), -1)
		require.NotEmpty(t, lines, command)
		for _, line := range lines {
			parsed, err := kong.Trace(kong.Must(new(cli), grammar()...), strings.Fields(file.ReplaceAllString(line[1], "help.go")))
			require.NoError(t, err)
			assert.NoError(t, parsed.Error, line[0])
		}
	}
}
