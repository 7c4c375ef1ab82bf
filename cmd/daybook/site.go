package main

import (
	"net/http"
	"strings"

	"daybook/cmd/daybook/api"
	"daybook/cmd/daybook/console"
	"daybook/eventstore/vault"
)

// site is everything that is served on --listen.
func site(config api.Config, secrets *vault.Vault) http.Handler {
	service := api.New(config)
	pages := console.New(console.Config{
		API: service, Access: config.Access, Reader: config.Reader, Tallies: config.Tallies,
		Vault: secrets, Meter: config.Meter, Log: config.Log,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, console.Root):
			pages.ServeHTTP(w, r)
		case r.Method == http.MethodGet && (path == "/" || path == "/console"):
			http.Redirect(w, r, console.Root, http.StatusFound)
		default:
			service.ServeHTTP(w, r)
		}
	})
}
