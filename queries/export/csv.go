package export

import (
	"encoding/csv"
	"io"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/queries"
)

// CSV writes any list as a table, with a column for each field of an item's JSON.
type CSV struct{ columns []column }

// eventRow is an event's envelope. Its data stays as it is in the log.
type eventRow struct {
	ID       domain.EventID   `json:"id"`
	Type     domain.EventType `json:"type"`
	Time     time.Time        `json:"time"`
	Subject  domain.Subject   `json:"subject"`
	Revision domain.Revision  `json:"revision"`
	Actor    domain.Actor     `json:"actor"`
	Data     jsontext.Value   `json:"data"`
}

// ContentType implements Format.
func (*CSV) ContentType() string { return "text/csv; charset=utf-8" }

// Write implements Format.
func (c *CSV) Write(w io.Writer, page queries.Paged) error {
	table := csv.NewWriter(w)
	if c.columns == nil {
		if err := table.Write(c.begin(page.ItemType())); err != nil {
			return err
		}
	}
	for item := range page.Items() {
		record, err := c.record(item)
		if err == nil {
			err = table.Write(record)
		}
		if err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

func (c *CSV) begin(item reflect.Type) (header []string) {
	if item == reflect.TypeFor[jsontext.Value]() {
		item = reflect.TypeFor[eventRow]()
	}
	c.columns = columnsOf(item, column{})
	for _, column := range c.columns {
		header = append(header, column.name)
	}
	return header
}

func (c *CSV) record(item any) (_ []string, err error) {
	if raw, ok := item.(jsontext.Value); ok {
		var event eventRow
		if err := json.Unmarshal(raw, &event); err != nil {
			return nil, err
		}
		item = event
	}
	row, record := reflect.ValueOf(item), make([]string, len(c.columns))
	for i, column := range c.columns {
		if record[i], err = column.cell(row); err != nil {
			return nil, err
		}
	}
	return record, nil
}
