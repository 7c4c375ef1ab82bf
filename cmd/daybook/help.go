package main

import (
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// printHelp adds a command's longer help, and leaves out the program's flags that it has no use for.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	command := ctx.Selected()
	if command == nil {
		command = ctx.Model.Node
	}
	if detail, ok := details[commandPath(command)]; ok {
		command.Detail = detail
	}
	for _, flag := range ctx.Model.Flags {
		if flag.Name == "log-level" {
			flag.Hidden = !takes[*slog.Logger](command)
		} else if flag.Name != "help" {
			flag.Hidden = !takes[storageFlags](command)
		}
	}
	return kong.DefaultHelpPrinter(options, ctx)
}

// takes reports whether a command's Run has such a parameter.
func takes[T any](command *kong.Node) bool {
	run, runs := reflect.PointerTo(command.Target.Type()).MethodByName("Run")
	return runs && slices.Contains(slices.Collect(run.Type.Ins()), reflect.TypeFor[T]())
}

func commandPath(command *kong.Node) string { return strings.TrimSpace(command.FullPath()) }
