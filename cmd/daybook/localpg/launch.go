package localpg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// launch starts one of PostgreSQL's programs on the home's folder named data.
// The program and all its descendants hold aliveLock, and write to the log.
func (s *server) launch(cmd *exec.Cmd, data string) error {
	folder, err := os.Open(s.home.path(data))
	if err != nil {
		return err
	}
	defer folder.Close()
	log, err := s.log.open()
	if err != nil {
		return err
	}
	defer log.Close()
	alive, err := tryLock(s.home.path(aliveLock), shared)
	if err != nil {
		return err
	}
	defer alive.bequeath()

	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{folder, alive.file}
	cmd.Env = append(cmd.Env, "PGDATA="+inheritedPath(folder))
	return cmd.Start()
}

// inheritedPath is the way to the folder that is a child's first extra file.
// On Linux it goes through the descriptor, so PostgreSQL's user needs no right
// to the folders above, and their path may be of any length.
func inheritedPath(folder *os.File) string {
	if runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return folder.Name()
}

// run launches a program and waits for it to succeed.
func (s *server) run(cmd *exec.Cmd, data string) error {
	if err := s.launch(cmd, data); err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		return s.log.explain(fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err))
	}
	return nil
}
