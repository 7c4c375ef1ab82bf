package main

import (
	"net/http"

	"daybook/cmd/daybook/api"
)

// site is everything that is served on --listen.
func site(config api.Config) http.Handler { return api.New(config) }
