package main

import (
	"fmt"
	"strings"
	"unicode"
)

// tell writes one message to standard error. Its parts are joined by spaces.
func (a *app) tell(parts ...string) { fmt.Fprintln(a.stderr, printable(strings.Join(parts, " "))) }

func (a *app) noteEmpty(rows int, err error) error {
	if rows == 0 && err == nil {
		fmt.Fprintln(a.stderr, "No rows.")
	}
	return err
}

// printable replaces control characters, so that text from a repository or a server cannot control the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
