package memo

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"reflect"
	"sync"
)

// A deflate stream does not start with this byte, which names a reserved block type.
const plainTag = 0xff

const worthCompressing = 100

// Setting up a compressor costs more than running it on a small value.
var compressors sync.Pool

// encode stores a zero value, by far the most common, as no bytes at all.
func encode[T any](value T) ([]byte, error) {
	if reflect.ValueOf(&value).Elem().IsZero() {
		return []byte{}, nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if len(text) < worthCompressing {
		return append([]byte{plainTag}, text...), nil
	}
	var packed bytes.Buffer
	w, ok := compressors.Get().(*flate.Writer)
	if ok {
		w.Reset(&packed)
	} else if w, err = flate.NewWriter(&packed, flate.DefaultCompression); err != nil {
		return nil, err
	}
	defer compressors.Put(w)
	if _, err := w.Write(text); err != nil {
		return nil, err
	}
	err = w.Close()
	return packed.Bytes(), err
}

func decode[T any](encoded []byte) (value T, err error) {
	switch {
	case len(encoded) == 0:
	case encoded[0] == plainTag:
		err = json.Unmarshal(encoded[1:], &value)
	default:
		err = json.NewDecoder(flate.NewReader(bytes.NewReader(encoded))).Decode(&value)
	}
	return value, err
}
