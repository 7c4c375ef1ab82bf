package localnats

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"daybook/eventstore/routine"
)

const (
	watchInterval = time.Second
	// restartPause spares a disk that is still full, since a restart reads the streams' files again.
	restartPause = 10 * time.Second
)

// watch restarts JetStream when it is unwell. After one failed write, as on a full disk, a stream takes no more until then.
func (s *Server) watch(ctx context.Context) {
	suspect := false // one bad check is not enough, since a stream that is just being made or deleted fails it
	for pause := watchInterval; routine.Rest(ctx, pause); {
		pause = watchInterval
		health := s.server.Healthz(nil)
		if suspect && health.Error != "" {
			s.config.Log.Warn("restarting the embedded JetStream", "cause", health.Error)
			if err := s.restartJetStream(); err != nil {
				s.config.Log.Error("the embedded JetStream did not start", "error", err)
			}
			pause = restartPause
		}
		suspect = health.Error != ""
	}
}

func (s *Server) restartJetStream() error {
	return errors.Join(s.server.ShutdownJetStream(), s.server.EnableJetStream(&server.JetStreamConfig{StoreDir: s.config.Dir, MaxStore: maxStore}))
}
