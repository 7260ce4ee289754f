package record

import (
	"encoding/json"
	"fmt"
)

// Names is a list of names. Unlike a slice, it leaves the struct that holds it comparable with ==. The zero value is
// empty. It reads and writes as a JSON array, in SQL too.
type Names string

// NamesOf returns a list of these names.
func NamesOf(names ...string) Names {
	if len(names) == 0 {
		return ""
	}
	array, _ := json.Marshal(names) // strings always encode
	return Names(array)
}

// All returns the names, or nil.
func (n Names) All() (names []string) {
	_ = json.Unmarshal([]byte(n), &names) // fails only for the zero value
	return names
}

// MarshalJSON implements json.Marshaler.
func (n Names) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, n.All()...)) }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Names) UnmarshalJSON(array []byte) error {
	var names []string
	err := json.Unmarshal(array, &names)
	*n = NamesOf(names...)
	return err
}

// Scan implements sql.Scanner.
func (n *Names) Scan(value any) error { return n.UnmarshalJSON(fmt.Append(nil, value)) }

// MarshalYAML gives the list.
func (n Names) MarshalYAML() (any, error) { return n.All(), nil }

// UnmarshalYAML reads a list.
func (n *Names) UnmarshalYAML(decode func(any) error) error {
	var names []string
	err := decode(&names)
	*n = NamesOf(names...)
	return err
}
