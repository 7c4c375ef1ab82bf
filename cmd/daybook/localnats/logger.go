package localnats

import (
	"fmt"
	"log/slog"
	"strings"
)

// logger passes NATS's complaints on to slog, and the first fatal one to Start.
type logger struct {
	log   *slog.Logger
	fatal chan error
}

func (l *logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *logger) Warnf(format string, args ...any) {
	// That warning is about passwords in a configuration file, and there is none.
	if !strings.HasPrefix(format, "Plaintext passwords") {
		l.log.Warn(fmt.Sprintf(format, args...))
	}
}

func (l *logger) Errorf(format string, args ...any)  { l.log.Error(fmt.Sprintf(format, args...)) }
func (l *logger) Noticef(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }
func (*logger) Debugf(string, ...any)                {}
func (*logger) Tracef(string, ...any)                {}
