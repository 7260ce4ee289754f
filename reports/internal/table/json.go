package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
)

// WriteJSON writes any value as indented JSON that is safe to print on a terminal.
func WriteJSON(w io.Writer, value any) error {
	text, err := marshal(value)
	if err == nil {
		_, err = fmt.Fprintln(w, text)
	}
	return err
}

// writeJSON writes an array of objects, one on each line, with their keys in column order.
func (t *Table) writeJSON(w io.Writer) error {
	var keys []string
	for _, name := range distinct(t.Columns) {
		key, err := marshal(name)
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	objects := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		members := make([]string, len(row))
		for j, cell := range row {
			value, err := marshal(cell)
			if err != nil {
				return fmt.Errorf("column %s: %w", keys[j], err)
			}
			members[j] = keys[j] + ": " + value
		}
		objects[i] = "\n  {" + strings.Join(members, ", ") + "}"
	}
	body := strings.Join(objects, ",")
	if body != "" {
		body += "\n"
	}
	_, err := fmt.Fprintf(w, "[%s]\n", body)
	return err
}

// distinct numbers repeated names as SQLite does (tag, tag:1), since a JSON reader keeps only one value for a key.
func distinct(names []string) []string {
	var unique []string
	for _, name := range names {
		candidate := name
		for n := 1; slices.Contains(unique, candidate); n++ {
			candidate = fmt.Sprintf("%s:%d", name, n)
		}
		unique = append(unique, candidate)
	}
	return unique
}

func marshal(value any) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return replaceUnsafe(strings.TrimSuffix(encoded.String(), "\n"), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		var escaped strings.Builder
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
		return escaped.String()
	}), nil
}
