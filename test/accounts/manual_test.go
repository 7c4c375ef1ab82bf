package accounts_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

var (
	manualsCommand = regexp.MustCompile(`(?m)^POST (\S+) +key: (\S+) +→ (.+)\n(.*)$`)
	manualsBalance = regexp.MustCompile("(?m)^\\| `(.+?)` \\| (-?\\d+) \\|")
)

func manualsExampleHolds(t *testing.T, m *market) {
	page, err := os.ReadFile("../../docs/accounts.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "## A marketplace")
	commands := manualsCommand.FindAllStringSubmatch(example, -1)
	require.NotEmpty(t, commands)
	require.Len(t, commands, strings.Count(example, "POST "), "some of the page's commands cannot be read")

	ids := map[string]string{}
	for _, command := range commands {
		path, key, want, body := command[1], command[2], command[3], command[4]
		answer := m.expect(want, rig.Post(key, os.Expand(path, func(name string) string { return ids[name] }), body))
		if answer.Payment.Exists() {
			ids["PAYMENT"] = answer.Payment.ID.String()
		} else if answer.Hold != nil {
			ids["HOLD"] = answer.Hold.ID.String()
		}
	}

	stated := balances{}
	for _, row := range manualsBalance.FindAllStringSubmatch(example, -1) {
		stated[domain.Account(row[1])], err = strconv.ParseInt(row[2], 10, 64)
		require.NoError(t, err)
	}
	m.requireBalances(stated)
}
