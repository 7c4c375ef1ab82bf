package esdbtest_test

import (
	"testing"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
)

// Each row starts from the stream "abcd", written as "ab" and "cd".
func TestAppendDecisions(t *testing.T) {
	const refused = -1
	at := driver.Revision
	for name, row := range map[string]struct {
		expected driver.ExpectedRevision
		send     string
		revision int
		then     string
	}{
		"the current revision":                         {at(3), "e", 4, "abcde"},
		"the current revision stores an ID again":      {at(3), "a", 4, "abcda"},
		"one batch stores an ID twice":                 {at(3), "ee", 5, "abcdee"},
		"ahead":                                        {at(4), "e", refused, "abcd"},
		"ahead with stored IDs":                        {at(4), "cd", refused, "abcd"},
		"behind with the same IDs":                     {at(1), "cd", 3, "abcd"},
		"no stream with the same IDs":                  {noStream, "ab", 1, "abcd"},
		"behind with the start of a batch":             {at(1), "c", 2, "abcd"},
		"behind across two batches":                    {at(0), "bc", 2, "abcd"},
		"behind with a new ID":                         {at(1), "e", refused, "abcd"},
		"no stream with a new ID":                      {noStream, "e", refused, "abcd"},
		"behind with an ID of another slot":            {at(1), "d", refused, "abcd"},
		"behind with a later ID that differs":          {at(1), "ce", refused, "abcd"},
		"behind and past the end":                      {at(1), "cde", refused, "abcd"},
		"any with recent IDs in any order":             {anyRevision, "db", 1, "abcd"},
		"exists with recent IDs in any order":          {streamExists, "db", 1, "abcd"},
		"any with a new ID before a recent one":        {anyRevision, "ea", 5, "abcdea"},
		"exists with a new ID before a recent one":     {streamExists, "ea", 5, "abcdea"},
		"any with a recent ID before a new one":        {anyRevision, "ae", refused, "abcd"},
		"exists with a recent ID before a new one too": {streamExists, "ae", refused, "abcd"},
	} {
		t.Run(name, func(t *testing.T) {
			s := anyServer(t)
			s.append(noStream, "ab")
			s.append(at(1), "cd")

			result, err := s.send(row.expected, s.events(row.send)...)
			if row.revision == refused {
				requireCode(t, driver.ErrorCodeWrongExpectedVersion, err)
			} else {
				require.NoError(t, err)
				assert.EqualValues(t, row.revision, result.NextExpectedVersion)
			}
			assert.Equal(t, row.then, s.letters())
		})
	}
}

func TestReplayLooksLikeTheWriteAndIgnoresItsData(t *testing.T) {
	s := anyServer(t)
	original := s.events("a")
	written, err := s.send(noStream, original...)
	require.NoError(t, err)
	s.append(driver.Revision(0), "b")

	assert.Equal(t, written, s.append(noStream, "a"))
	stored, err := s.read(driver.ReadStreamOptions{})
	require.NoError(t, err)
	assert.Equal(t, original[0].Data, stored[0].Data)
}

func TestReplayOfHiddenEventHasNoPosition(t *testing.T) {
	s := anyServer(t)
	s.append(noStream, "ab")
	s.truncate(1)
	assert.Equal(t, &driver.WriteResult{}, s.append(noStream, "a"))
	assert.Equal(t, "b", s.letters())
}

func TestAbsentStream(t *testing.T) {
	s := anyServer(t)
	requireCode(t, driver.ErrorCodeWrongExpectedVersion, s.try(driver.Revision(0), "a"))
	requireCode(t, driver.ErrorCodeWrongExpectedVersion, s.try(streamExists, "a"))
	s.truncate(0)
	s.append(streamExists, "a")
	assert.Equal(t, "a", s.letters(), "metadata is enough for a stream to exist")
}

func TestIDIsRecentForItsFirstStreamOnly(t *testing.T) {
	first := anyServer(t)
	second := first.sibling()
	first.append(noStream, "a")
	for range 2 {
		_, err := second.send(anyRevision, first.events("a")...)
		require.NoError(t, err)
	}
	assert.Equal(t, "aa", second.letters())
}

func TestSoftDeletedStream(t *testing.T) {
	s := anyServer(t)
	s.append(noStream, "ab")
	s.softDelete()
	requireCode(t, driver.ErrorCodeStreamDeleted, s.try(streamExists, "c"))

	s.append(noStream, "a")
	assert.Empty(t, s.letters(), "a replay leaves it deleted")
	assert.EqualValues(t, 2, s.append(noStream, "c").NextExpectedVersion)
	assert.Eventually(t, func() bool { return s.letters() == "c" }, time.Minute, time.Millisecond)
}

func TestTombstonedStream(t *testing.T) {
	s := anyServer(t)
	s.append(noStream, "a")
	_, err := s.client.TombstoneStream(t.Context(), s.name, driver.TombstoneStreamOptions{})
	require.NoError(t, err)

	for _, expected := range []driver.ExpectedRevision{noStream, anyRevision, streamExists, driver.Revision(0)} {
		requireCode(t, driver.ErrorCodeStreamDeleted, s.try(expected, "a"))
	}
	_, err = s.read(driver.ReadStreamOptions{})
	requireCode(t, driver.ErrorCodeStreamDeleted, err)
}

func TestRecentIDsAreForgotten(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.WithRecentIDs(2))
	s := connect(t, server.URL())
	s.append(noStream, "abc")
	s.append(anyRevision, "a")
	assert.Equal(t, "abca", s.letters(), "pushed out by newer IDs")

	server.Restart()
	s = connect(t, server.URL()).named(s.name)
	s.append(noStream, "abc")
	assert.Equal(t, "abca", s.letters(), "an exact revision is checked on disk")
	s.append(anyRevision, "a")
	assert.Equal(t, "abcaa", s.letters(), "lost in a restart")
}

func TestReplayOfUnreadableWriteIsDropped(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.WithCommitTimeout(20*time.Millisecond))
	s := connect(t, server.URL())
	hold := server.StallWrite([]byte(s.name))
	requireCode(t, driver.ErrorAborted, s.try(noStream, "a"))

	requireCode(t, driver.ErrorAborted, s.try(noStream, "a"))
	requireCode(t, driver.ErrorAborted, s.try(anyRevision, "a"))
	requireCode(t, driver.ErrorCodeWrongExpectedVersion, s.try(noStream, "b"))
	assert.Empty(t, s.letters(), "the winner does not show yet")

	hold.Release()
	s.append(noStream, "a")
	assert.Equal(t, "a", s.letters())
}

func TestOversizedAppendIsRefused(t *testing.T) {
	s := connect(t, esdbtest.Start(t).URL())
	_, err := s.send(noStream, driver.EventData{EventType: "a", Data: make([]byte, 1<<20)})
	require.ErrorContains(t, err, "InvalidArgument")
	assert.Empty(t, s.letters())
}
