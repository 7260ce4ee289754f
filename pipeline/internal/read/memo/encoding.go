package memo

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/klauspost/compress/snappy"
)

// encode stores a zero value, by far the most common, as no bytes at all.
func encode[T any](value T) ([]byte, error) {
	if reflect.ValueOf(&value).Elem().IsZero() {
		return []byte{}, nil
	}
	text, err := json.Marshal(value)
	// The result has room for the worst case, and is kept for long.
	return bytes.Clone(snappy.Encode(nil, text)), err
}

func decode[T any](encoded []byte) (value T, err error) {
	if len(encoded) == 0 {
		return value, nil
	}
	text, err := snappy.Decode(nil, encoded)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
