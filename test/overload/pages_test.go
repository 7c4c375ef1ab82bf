package overload_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

func TestPagesOfLargeItemsEndEarlyAndLoseNothing(t *testing.T) {
	t.Parallel()
	const payments, itemBytes = 100, 30 << 10
	in := rig.Install(t, rig.Postgres)
	s := newShop(t, in.Start(t), in.NewTenant(t).Key)
	notes := make([]string, 50)
	for i := range notes {
		notes[i] = fmt.Sprintf(`"note-%d":%q`, i, strings.Repeat("x", 500))
	}
	large := sale[:len(sale)-1] + `,"metadata":{` + strings.Join(notes, ",") + "}}"
	require.Equal(t, outcomes{http.StatusCreated: payments}, s.mustLoad(batchOf("large", payments, large)))

	for _, path := range []string{"/v1/payments", "/v1/events"} {
		for _, limit := range []int{queries.DefaultLimit, queries.MaxLimit} {
			target := fmt.Sprint(path, "?limit=", limit)
			answer := s.Must(rig.Get(target))
			assert.InDelta(t, limit*queries.ItemBytes, len(answer.Body), 2*itemBytes, target)

			distinct, items := map[string]bool{}, 0
			for _, item := range rig.List[jsontext.Value](s.Client, target) {
				if strings.Contains(string(item), "note-49") {
					distinct[string(item)], items = true, items+1
				}
			}
			assert.Equal(t, []int{payments, payments}, []int{len(distinct), items}, target)
		}
	}

	rows, err := csv.NewReader(s.download("/v1/payments", "Accept: text/csv\r\n")).ReadAll()
	require.NoError(t, err)
	assert.Len(t, rows, 1+payments)
	history, err := io.ReadAll(s.download("/v1/audit/export", ""))
	require.NoError(t, err)
	assert.Equal(t, payments, strings.Count(string(history), "note-49"))
}

func TestALongTimelineIsReadInSteps(t *testing.T) {
	t.Parallel()
	const refunds = 130
	in := rig.Install(t, rig.Postgres)
	s := newShop(t, in.Start(t), in.NewTenant(t).Key)
	s.Must(rig.Sale("sale", refunds))
	path := "/v1/payments/" + rig.List[domain.Payment](s.Client, "/v1/payments")[0].ID.String()
	before := len(rig.List[rig.Event](s.Client, path+"/events"))
	batch := strings.ReplaceAll(string(batchOf("refund", refunds, `{"amount":1}`)), "/v1/payments", path+"/refunds")
	require.Equal(t, outcomes{http.StatusCreated: refunds}, s.mustLoad([]byte(batch)))

	whole := rig.List[jsontext.Value](s.Client, path+"/events")
	assert.Len(t, whole, before+refunds)
	assert.Equal(t, whole, rig.List[jsontext.Value](s.Client, path+"/events?limit=64"))
}
