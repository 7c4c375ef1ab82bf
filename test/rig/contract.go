package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"daybook/cmd/daybook/api"
)

// commonHeaders are on any answer, so the OpenAPI file does not list them for each.
var commonHeaders = []string{"Cache-Control", "Connection", "Content-Length", "Content-Type", "Date", "X-Content-Type-Options", api.RequestIDHeader}

type contract struct {
	spec   *openapi3.T
	router routers.Router
}

var loadContract = sync.OnceValues(func() (c contract, err error) {
	if c.spec, err = openapi3.NewLoader().LoadFromData(api.Spec); err != nil {
		return c, err
	}
	c.spec.Servers = nil // or only the default port would match
	c.router, err = gorillamux.NewRouter(c.spec)
	return c, err
})

// conform returns the way in which an answer departs from the OpenAPI file, if it does.
func conform(request *http.Request, answer Answer) error {
	c, err := loadContract()
	if err != nil {
		return err
	}
	route := c.route(request)
	documented := route.Operation.Responses.Status(answer.Status)
	if documented == nil {
		return errors.New("the status is not documented")
	}
	for name := range answer.Header {
		if !slices.Contains(commonHeaders, name) && !hasHeader(documented.Value, name) {
			return fmt.Errorf("the header %s is not documented", name)
		}
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 answer.Status, Header: answer.Header,
	}
	return openapi3filter.ValidateResponse(context.Background(), input.SetBodyBytes([]byte(answer.Body)))
}

// route makes one up for a request that has none, whose answer must then be a 404 or a 405.
func (c contract) route(request *http.Request) *routers.Route {
	if route, _, err := c.router.FindRoute(request); err == nil {
		return route
	}
	return &routers.Route{Spec: c.spec, Operation: &openapi3.Operation{Responses: openapi3.NewResponses(
		openapi3.WithStatus(http.StatusNotFound, c.spec.Components.Responses["NotFound"]),
		openapi3.WithStatus(http.StatusMethodNotAllowed, c.spec.Components.Responses["MethodNotAllowed"]),
	)}}
}

func hasHeader(response *openapi3.Response, canonicalName string) bool {
	for name := range response.Headers {
		if http.CanonicalHeaderKey(name) == canonicalName {
			return true
		}
	}
	return false
}
