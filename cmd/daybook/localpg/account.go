package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// account is the system user that PostgreSQL runs as.
type account struct{ uid, gid int }

// accountFor is the current user, unless that is root, whom PostgreSQL refuses.
// Root runs an existing cluster as its owner, and a new one as a service user.
func accountFor(h home) (account, error) {
	if os.Geteuid() != 0 {
		return currentAccount(), nil
	}
	if runtime.GOOS != "linux" {
		return account{}, errors.New("it cannot run for root on this system: run Daybook as an ordinary user")
	}
	info, err := os.Stat(h.path(dataDir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return serviceAccount()
	case err != nil:
		return account{}, err
	case ownerOf(info).uid == 0:
		return account{}, fmt.Errorf("it cannot run as root, who owns its files: chown -R postgres: %q", h.path(dataDir))
	}
	return ownerOf(info), nil
}

func currentAccount() account { return account{os.Geteuid(), os.Getegid()} }

func serviceAccount() (account, error) {
	for _, name := range []string{"postgres", "nobody"} {
		if a, err := lookUpAccount(name); err == nil {
			return a, nil
		}
	}
	return account{}, errors.New("it cannot run as root, and there is no user postgres or nobody")
}

func lookUpAccount(name string) (account, error) {
	u, err := user.Lookup(name)
	if err != nil {
		return account{}, err
	}
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	return account{uid, gid}, errors.Join(uidErr, gidErr)
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{int(stat.Uid), int(stat.Gid)}
}

func (a account) isCurrent() bool { return a.uid == os.Geteuid() }

// mkdir makes a folder that only the account can enter. It fails if path exists.
func (a account) mkdir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil || a.isCurrent() {
		return err
	}
	return os.Lchown(path, a.uid, a.gid)
}

// command prepares a program to run as the account. It gets a session of its
// own, out of reach of the terminal's Ctrl-C, and a bare environment, which
// holds neither Daybook's secrets nor the user's PG* settings.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !a.isCurrent() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
