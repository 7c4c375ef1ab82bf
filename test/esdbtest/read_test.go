package esdbtest_test

import (
	"testing"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
)

func TestStreamReads(t *testing.T) {
	s := anyServer(t)
	s.append(noStream, "abcd")
	s.truncate(1)
	for want, options := range map[string]driver.ReadStreamOptions{
		"bcd": {},
		"cd":  {From: driver.Revision(2)},
		"":    {From: driver.Revision(9)},
		"dcb": {From: driver.End{}, Direction: driver.Backwards},
		"cb":  {From: driver.Revision(2), Direction: driver.Backwards},
	} {
		events, err := s.read(options)
		require.NoError(t, err)
		assert.Equal(t, want, spell(events))
	}
	_, err := s.sibling().read(driver.ReadStreamOptions{})
	requireCode(t, driver.ErrorCodeResourceNotFound, err)
}

func TestAllIncludesItsStartOnlyForwards(t *testing.T) {
	s := anyServer(t)
	s.append(noStream, "abcd")
	events, err := s.read(driver.ReadStreamOptions{})
	require.NoError(t, err)
	third := events[2].Position
	assert.Equal(t, third.Commit, third.Prepare)
	assert.Greater(t, third.Commit, events[1].Position.Commit+1)

	for want, direction := range map[string]driver.Direction{"cd": driver.Forwards, "ba": driver.Backwards} {
		events, err := drain(s.client.ReadAll(t.Context(), driver.ReadAllOptions{From: third, Direction: direction}, 2))
		require.NoError(t, err)
		assert.Equal(t, want, spell(events))
	}
}

func TestAllShowsSystemAndDeletedEvents(t *testing.T) {
	s := connect(t, esdbtest.Start(t).URL())
	s.append(noStream, "ab")
	s.softDelete()
	events, err := drain(s.client.ReadAll(t.Context(), driver.ReadAllOptions{}, 100))
	require.NoError(t, err)
	assert.Equal(t, "$UserCreated$Userab$metadata", spell(events))

	_, err = drain(s.client.ReadAll(t.Context(), driver.ReadAllOptions{From: driver.Position{Commit: 1, Prepare: 1}}, 1))
	require.ErrorContains(t, err, "InvalidArgument")
}
