package localpg

import (
	"cmp"
	"context"
	"os"
	"strings"
)

// prepareData returns the programs that fit the data, creating that if need be.
func (s *server) prepareData(ctx context.Context) (programs, error) {
	major, err := dataMajor(s.home)
	if err != nil {
		return programs{}, err
	}
	bin, err := findPrograms(ctx, s.account, searchPath(), major)
	if err != nil || major != anyMajor {
		return bin, err
	}
	err = s.createData(ctx, bin)
	return bin, cmp.Or(ctx.Err(), err)
}

// createData works aside and then renames, so an interruption at any point
// leaves either a whole cluster or none.
func (s *server) createData(ctx context.Context, bin programs) error {
	aside := s.home.path(newDataDir)
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	if err := s.account.mkdir(aside); err != nil {
		return err
	}
	if err := s.run(s.account.command(ctx, bin.initdb(), initdbArgs...), newDataDir); err != nil {
		return err
	}
	if err := s.createDatabase(ctx, bin); err != nil {
		return err
	}
	if err := os.Rename(aside, s.home.path(dataDir)); err != nil {
		return err
	}
	return s.home.sync()
}

func (s *server) createDatabase(ctx context.Context, bin programs) error {
	cmd := s.account.command(ctx, bin.postgres(), "--single", "-c", "exit_on_error=on", "postgres")
	cmd.Stdin = strings.NewReader("CREATE DATABASE " + database + "\n")
	return s.run(cmd, newDataDir)
}
