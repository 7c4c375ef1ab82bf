package netfault

import "bytes"

// overlap is the longest marker that is sure to be found across two reads.
const overlap = 1 << 10

// window is a stream's latest read, preceded by the end of the ones before it.
type window struct {
	data []byte
	old  int // how much of data precedes the latest read
}

func (w *window) add(read []byte) {
	w.old = copy(w.data, w.data[max(len(w.data)-overlap, 0):])
	w.data = append(w.data[:w.old], read...)
}

// completes reports whether the latest read holds marker, or the rest of it.
func (w *window) completes(marker []byte) bool {
	return bytes.Contains(w.data[max(w.old-max(len(marker)-1, 0), 0):], marker)
}
