package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"daybook/cmd/daybook/metrics"
)

// thisBuild is what the Go tool has stamped into the program. It knows the commit if it built in a Git checkout.
func thisBuild() metrics.Build {
	build := metrics.Build{Version: "(devel)", Revision: "unknown", Go: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = cmp.Or(info.Main.Version, build.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Revision = setting.Value
			}
		}
	}
	return build
}

type versionCommand struct{}

func (versionCommand) Run() error {
	build := thisBuild()
	_, err := fmt.Printf("daybook %s, commit %s, %s %s/%s\n", build.Version, build.Revision, build.Go, runtime.GOOS, runtime.GOARCH)
	return err
}
