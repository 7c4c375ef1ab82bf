package audit_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"

	"daybook/domain"
	"daybook/test/rig"
)

type served struct {
	Index      uint64   `json:"index"`
	Size       uint64   `json:"size"`
	Hashes     [][]byte `json:"hashes"`
	Checkpoint string   `json:"checkpoint"`
}

func TestAnIndependentLibraryAcceptsTheProofs(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in)
		neighbour := shop{t: t, tenant: in.NewTenant(t)}.on(in, s.node)
		s.sell("a", 300)
		neighbour.sell("a", 5)
		s.sell("b", 480)
		hasher, events := rfc6962.DefaultHasher, s.Events("")
		tree := testonly.New(hasher)
		for _, event := range events {
			tree.AppendData(event.Raw)
		}

		places := []uint64{1, 2, 255, 256, 257, 512, 513, 768, tree.Size()}
		for i, from := range places {
			for _, size := range places[i:] {
				event := events[from-1]
				p := rig.Read[served](s.Client, fmt.Sprintf("/v1/audit/proofs/inclusion?event=%s&size=%d", event.ID, size))
				require.Equal(t, from-1, p.Index)
				require.NoError(t, proof.VerifyInclusion(hasher, p.Index, size, hasher.HashLeaf(event.Raw), p.Hashes, tree.HashAt(size)))
				p = rig.Read[served](s.Client, fmt.Sprintf("/v1/audit/proofs/consistency?from=%d&size=%d", from, size))
				require.NoError(t, proof.VerifyConsistency(hasher, from, size, p.Hashes, tree.HashAt(from), tree.HashAt(size)))
			}
		}
		latest := s.open(rig.Read[served](s.Client, "/v1/audit/proofs/consistency?from=1").Checkpoint)
		assert.Equal(t, tree.Hash(), latest.Hash[:])

		assert.Equal(t, http.StatusNotFound, neighbour.Send(rig.Get("/v1/audit/proofs/inclusion?event="+events[5].ID.String())).Status)
		for query, field := range map[string]string{
			"inclusion": "event", "inclusion?size=5&event=" + events[5].ID.String(): "event",
			"consistency": "from", "consistency?from=0": "from", "consistency?from=9&size=8": "from", "consistency?from=1&size=9999": "size",
		} {
			assert.Equal(t, field, s.Send(rig.Get("/v1/audit/proofs/"+query)).Field, query)
		}

		const rows = "SELECT t::text FROM daybook_read.tree t ORDER BY 1"
		live := sql(t, in, rows)
		in.Run(t, "rebuild", "tree")
		assert.Len(t, live, 5)
		assert.Equal(t, live, sql(t, in, rows))
		assert.Equal(t, latest, s.checkpoint())
	})
}

func TestNodesSignOneHistoryWithOneKey(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := newShop(t, in)
	var requests []rig.Request
	for i := range 20 {
		requests = append(requests, rig.Get("/v1/audit/checkpoint"), rig.Sale(fmt.Sprint(i), 1))
	}
	other, elsewhere := s.on(in, in.Start(t)), make(chan []rig.Answer, 1)
	go func() { defer close(elsewhere); elsewhere <- other.Race(requests...) }()
	answers := append(s.Race(requests...), <-elsewhere...)

	tree := testonly.New(rfc6962.DefaultHasher)
	for _, event := range s.Events("") {
		tree.AppendData(event.Raw)
	}
	for i := 0; i < len(answers); i += 2 {
		signed := s.open(answers[i].Body)
		require.Equal(t, tree.HashAt(uint64(signed.N)), signed.Hash[:])
	}
}

func TestAChangedLogIsNeverSignedWithTheSameKey(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"rewritten": `UPDATE daybook.events SET data = convert_to(replace(convert_from(data, 'UTF8'), ':1000,', ':1,'), 'UTF8')`,
		"restored":  "DELETE FROM daybook.events WHERE position > 3",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := rig.Install(t, rig.Postgres)
			s := newShop(t, in)
			s.sell("before", 3)
			earlier := s.checkpoint()
			s.node.Stop(t)
			sql(t, in, "ALTER TABLE daybook.events DISABLE TRIGGER append_only")
			sql(t, in, damage)
			in.Run(t, "rebuild")

			s = s.on(in, in.Start(t))
			assert.Equal(t, "history_changed", s.Send(rig.Get("/v1/audit/checkpoint")).Code)
			s.sell("after", 5)
			assert.Contains(t, in.Fail(t, "audit", "export", "--url", s.url(), "--api-key", string(s.tenant.Key)), "not the one that was signed")

			key := in.Run(t, "audit", "rekey", "--tenant", s.tenant.Name)
			export := s.export()
			in.Run(t, "audit", "verify", export, "--verifier-key", key)
			assert.Contains(t, in.Fail(t, "audit", "verify", export, "--verifier-key", key, "--since", save(t, earlier.Note), "--since-key", earlier.VerifierKey), "rewritten")
		})
	}
}

func TestCheckpointsArePublishedOnlyAfterNews(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s := newShop(t, in, "--checkpoint-interval", "1ms")
		busy := shop{t: t, tenant: in.NewTenant(t)}.on(in, s.node)
		covered := func(s shop) (events []rig.Event) {
			rig.Await(t, "a checkpoint of all but itself", func() bool {
				events = s.Events("")
				last, err := domain.Decode(events[len(events)-1].Raw)
				require.NoError(t, err)
				published, ok := last.Fact.(*domain.CheckpointPublished)
				return ok && s.open(published.Checkpoint).N == int64(len(events)-1)
			})
			return events
		}
		idle := covered(s)
		for round := range 3 {
			busy.Must(rig.Sale(fmt.Sprint(round), 1))
			covered(busy)
		}
		assert.Len(t, s.Events(""), len(idle))
		busy.CheckStream(in.NATSURL)
		busy.CheckBooks()
	})
}
