package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gorilla/mux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

const domainDir = "../../../domain"

func loadSpec(t *testing.T) *openapi3.T {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromData(Spec)
	require.NoError(t, err)
	return spec
}

func TestSpecAndItsExamplesAreValid(t *testing.T) {
	require.NoError(t, loadSpec(t).Validate(t.Context()))
}

func TestSpecHasTheRoutersRoutes(t *testing.T) {
	var documented, served []string
	for path, item := range loadSpec(t).Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	require.NoError(t, New(Config{}).Walk(func(route *mux.Route, _ *mux.Router, _ []*mux.Route) error {
		path, err := route.GetPathTemplate()
		require.NoError(t, err)
		methods, err := route.GetMethods()
		served = append(served, strings.Join(methods, ",")+" "+path)
		return err
	}))
	assert.ElementsMatch(t, served, documented)
}

func TestSpecHasEachRoutesRole(t *testing.T) {
	spec := loadSpec(t)
	for _, route := range new(server).routes() {
		operation := spec.Paths.Value(route.path).GetOperation(route.method)
		role, _ := operation.Extensions["x-role"].(string)
		keyless := route.role == public || route.role == signed
		assert.Equal(t, keyless, operation.Security != nil, operation.OperationID)
		if !keyless {
			assert.Equal(t, route.role, domain.Role(role), operation.OperationID)
		}
	}
}

// A handler refuses a repeated parameter as such only if it reads that parameter.
func TestEveryDocumentedParameterIsRead(t *testing.T) {
	spec := loadSpec(t)
	for _, route := range new(server).routes() {
		for _, parameter := range spec.Paths.Value(route.path).GetOperation(route.method).Parameters {
			if parameter.Value.In != openapi3.ParameterInQuery {
				continue
			}
			name := parameter.Value.Name
			if parameter.Value.Style == openapi3.SerializationDeepObject {
				name += "[key]"
			}
			request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?"+url.Values{name: {"1", "2"}}.Encode(), nil)
			request = mux.SetURLVars(request, map[string]string{"id": domain.PaymentID{}.String()})
			err := route.handle(httptest.NewRecorder(), request, domain.Key{})
			require.EqualError(t, err, name+" is given more than once", route.path)
		}
	}
}

func TestSpecHasTheCodesEnums(t *testing.T) {
	schemas := loadSpec(t).Components.Schemas
	for _, name := range []string{
		"PaymentStatus", "OperationStatus", "OperationType", "RefusalCode", "CaptureMode", "Role",
		"DisputeStatus", "DiscrepancyKind", "LineKind", "LineResult", "ProcessorKind", "Source", "Verdict", "AccountType", "EndpointStatus",
	} {
		assert.ElementsMatch(t, constantsOf(t, domainDir, name), schemas[name].Value.Enum, name)
	}
	var eventTypes []any
	for _, eventType := range domain.EventTypes() {
		eventTypes = append(eventTypes, string(eventType))
	}
	assert.ElementsMatch(t, eventTypes, schemas["EventType"].Value.Enum)
}

func TestSpecExplainsEveryProblemCode(t *testing.T) {
	var documented []any
	for _, response := range loadSpec(t).Components.Responses {
		content := response.Value.Content["application/problem+json"]
		if content == nil {
			continue
		}
		codes := content.Schema.Value.AllOf[1].Value.Properties["code"].Value
		documented = append(documented, codes.Enum...)
		for _, code := range codes.Enum {
			assert.Contains(t, *response.Value.Description+codes.Description, "`"+code.(string)+"`")
		}
	}
	statuses := []any{string(domain.Failed), string(domain.Reversed)}
	assert.ElementsMatch(t, slices.Concat(constantsOf(t, ".", "problemCode"), constantsOf(t, domainDir, "RefusalCode"), statuses), documented)
}

func TestSpecHasEachCommandsFields(t *testing.T) {
	schemas := loadSpec(t).Components.Schemas
	for _, request := range []domain.Keyed{
		domain.CreatePayment{},
		domain.Capture{},
		domain.Void{},
		domain.Refund{},
		domain.RecordDispute{},
		domain.Resolve{},
		domain.Observe{},
		domain.Reverse{},
		domain.OpenAccount{},
		domain.ChangeAccount{},
		domain.Transfer{},
		domain.Hold{},
		domain.CaptureHold{},
		domain.VoidHold{},
		domain.Payout{},
		domain.Adjust{},
		domain.CreateEndpoint{},
		domain.ChangeEndpoint{},
		domain.RotateSecret{},
		domain.DeleteEndpoint{},
		domain.ReplayFailures{},
		domain.ReplayDelivery{},
	} {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(request)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && !field.Anonymous {
				fields = append(fields, name)
			}
		}
		schema := schemas[reflect.TypeOf(request).Name()].Value
		assert.ElementsMatch(t, fields, slices.Collect(maps.Keys(schema.Properties)), "%T", request)
	}
}

func TestSpecHasTheCodesLimits(t *testing.T) {
	components := loadSpec(t).Components
	schemas, limit := components.Schemas, components.Parameters["Limit"].Value.Schema.Value
	assert.Equal(t, domain.MaxAmount, domain.Amount(*schemas["Amount"].Value.Max))
	assert.EqualValues(t, domain.MaxNameBytes, *schemas["Reference"].Value.MaxLength)
	assert.EqualValues(t, domain.MaxProseCharacters, *schemas["Prose"].Value.MaxLength)
	assert.EqualValues(t, domain.MaxMetadataKeys, *schemas["Metadata"].Value.MaxProps)
	assert.EqualValues(t, domain.MaxMetadataCharacters, *schemas["Metadata"].Value.AdditionalProperties.Schema.Value.MaxLength)
	assert.EqualValues(t, domain.MaxSplits, *schemas["Splits"].Value.MaxItems)
	assert.EqualValues(t, domain.MaxAdjustmentPostings, *schemas["Adjust"].Value.Properties["postings"].Value.MaxItems)
	assert.EqualValues(t, maxBatchCommands, *schemas["Batch"].Value.Properties["commands"].Value.MaxItems)
	assert.Equal(t, queries.MaxLimit, int(*limit.Max))
	assert.EqualValues(t, queries.DefaultLimit, limit.Default)
}

// constantsOf reads a string type's constants from the source, since a list in the code could itself miss one.
func constantsOf(t *testing.T, dir, typeName string) (values []any) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			constant, ok := node.(*ast.ValueSpec)
			if !ok || len(constant.Values) != 1 {
				continue
			}
			if name, ok := constant.Type.(*ast.Ident); ok && name.Name == typeName {
				value, err := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
				require.NoError(t, err)
				values = append(values, value)
			}
		}
	}
	return values
}
