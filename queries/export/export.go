// Package export writes lists in the formats of other programs, a page at a time.
package export

import (
	"io"

	"daybook/queries"
)

// Format writes one export. It may keep state, so each export has its own.
type Format interface {
	ContentType() string
	// Write adds a page, and before the first whatever the format begins with.
	Write(w io.Writer, page queries.Paged) error
}

// Unfinished ends an export that has failed midway. It is an error in every format,
// so that even a file which was saved without a look at the transfer cannot pass for whole.
const Unfinished = "\n\"INCOMPLETE: this export failed before its end\n"
