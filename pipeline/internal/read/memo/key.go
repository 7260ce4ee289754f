package memo

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"sync"
)

// Key identifies a result. It must cover every input, and the version of the code that computes the result.
type Key [16]byte

// NewKey hashes parts, keeping their boundaries.
func NewKey(parts ...string) Key {
	text := make([]byte, 0, 512) // most keys fit, and then nothing is allocated
	for _, part := range parts {
		text = appendString(text, part)
	}
	return hash(text)
}

// KeyOf hashes plain data, with what it points at and without the fields that are tagged `json:"-"`. Nil and empty lists
// are the same, and so are a field that is zero and one that the type does not have.
func KeyOf[T any](value T) Key {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	v := reflect.ValueOf(&value).Elem()
	*buffer = shapeOf(v.Type()).append((*buffer)[:0], v)
	return hash(*buffer)
}

// String returns the key's raw bytes, for use as a part of another key.
func (k Key) String() string { return string(k[:]) }

var (
	buffers = sync.Pool{New: func() any { return new([]byte) }}
	// shapes has a *shape for each reflect.Type.
	shapes sync.Map
)

// shape is what KeyOf needs of a type, since asking reflect for a struct's fields is slow.
type shape struct {
	key, element *shape
	fields       []field
}

type field struct {
	*shape
	index int
	name  string
}

func shapeOf(t reflect.Type) *shape {
	known, found := shapes.Load(t)
	if !found {
		known, _ = shapes.LoadOrStore(t, newShape(t, map[reflect.Type]*shape{}))
	}
	s, _ := known.(*shape)
	return s
}

func newShape(t reflect.Type, begun map[reflect.Type]*shape) *shape {
	if begun[t] != nil {
		return begun[t]
	}
	s := &shape{}
	begun[t] = s
	switch t.Kind() {
	case reflect.Map:
		s.key, s.element = newShape(t.Key(), begun), newShape(t.Elem(), begun)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		s.element = newShape(t.Elem(), begun)
	case reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Tag.Get("json") != "-" {
				s.fields = append(s.fields, field{newShape(f.Type, begun), i, f.Name})
			}
		}
	}
	return s
}

// append writes a value so that its end can be told. An empty one is a single zero.
func (s *shape) append(text []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return appendString(text, v.String())
	case kind == reflect.Struct:
		return s.appendFields(text, v)
	case kind == reflect.Slice, kind == reflect.Array:
		text = binary.AppendUvarint(text, uint64(v.Len()))
		for i := range v.Len() {
			text = s.element.append(text, v.Index(i))
		}
		return text
	case v.IsZero():
		return append(text, 0)
	case kind == reflect.Bool:
		return append(text, 1)
	case kind == reflect.Pointer:
		return s.element.append(append(text, 1), v.Elem())
	case kind == reflect.Interface:
		return shapeOf(v.Elem().Type()).append(appendString(text, v.Elem().Type().String()), v.Elem())
	case kind == reflect.Map:
		return s.appendEntries(text, v)
	case v.CanInt():
		return binary.AppendVarint(text, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(text, v.Uint())
	}
	return binary.AppendUvarint(text, math.Float64bits(v.Float()))
}

func (s *shape) appendFields(text []byte, v reflect.Value) []byte {
	for _, f := range s.fields {
		value := v.Field(f.index)
		if kind := value.Kind(); (kind == reflect.String || kind == reflect.Slice) && value.Len() == 0 {
			continue
		}
		// The name comes first, since it tells how to read the value. None is empty, so a zero ends the fields.
		start := len(text)
		text = appendString(text, f.name)
		named := len(text)
		text = f.append(text, value)
		if len(text) == named+1 && text[named] == 0 {
			text = text[:start]
		}
	}
	return append(text, 0)
}

func (s *shape) appendEntries(text []byte, v reflect.Value) []byte {
	entries := make([][]byte, 0, v.Len())
	for key, element := range v.Seq2() {
		entries = append(entries, s.element.append(s.key.append(make([]byte, 0, 64), key), element))
	}
	slices.SortFunc(entries, bytes.Compare)
	text = binary.AppendUvarint(text, uint64(len(entries)))
	for _, entry := range entries {
		text = append(text, entry...)
	}
	return text
}

func appendString(text []byte, s string) []byte {
	return append(binary.AppendUvarint(text, uint64(len(s))), s...)
}

func hash(text []byte) Key {
	sum := sha256.Sum256(text)
	return Key(sum[:len(Key{})])
}
