// Package statement checks that a text is one SQL statement that only reads.
//
// A read-only connection is not enough. ATTACH and VACUUM INTO can still create files, a PRAGMA can turn off
// query_only, and the driver runs every statement of a text.
package statement

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/suggest"
)

// token splits text as SQLite does: comments, the four kinds of quotes, words, and single characters.
var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'[^']*'?|"[^"]*"?|` + "`[^`]*`?" + `|\[[^\]]*\]?|\x{feff}|[\w[:^ascii:]][\w$[:^ascii:]]*|\S`)

var (
	reading = []string{"SELECT", "WITH", "VALUES", "EXPLAIN", "PRAGMA"}
	writing = []string{"INSERT", "UPDATE", "DELETE", "REPLACE"}
	others  = []string{"ALTER", "ANALYZE", "ATTACH", "BEGIN", "COMMIT", "CREATE", "DETACH",
		"DROP", "END", "REINDEX", "RELEASE", "ROLLBACK", "SAVEPOINT", "VACUUM"}

	// readingPragmas take an argument but set nothing. actingPragmas do something even without an argument.
	readingPragmas = []string{"TABLE_INFO", "TABLE_XINFO", "TABLE_LIST", "INDEX_LIST", "INDEX_INFO", "INDEX_XINFO",
		"FOREIGN_KEY_LIST", "FOREIGN_KEY_CHECK", "INTEGRITY_CHECK", "QUICK_CHECK"}
	actingPragmas = []string{"OPTIMIZE", "WAL_CHECKPOINT", "INCREMENTAL_VACUUM", "SHRINK_MEMORY"}
)

// ReadOnly returns the one statement in text, without its semicolon, or says why it may not run.
func ReadOnly(text string) (string, error) {
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the query holds a NUL character")
	}
	var words []string
	end := 0
	closed := false
	for _, span := range token.FindAllStringIndex(text, -1) {
		switch word := text[span[0]:span[1]]; {
		case strings.HasPrefix(word, "--") || strings.HasPrefix(word, "/*") || word == "\ufeff":
		case word == ";":
			closed = true
		case closed:
			return "", errors.New("query runs one statement, and this has more")
		case len(word) == 1 && strings.ContainsAny(word, "?:@$#"):
			return "", fmt.Errorf("query takes no parameters; write the value in single quotes instead of %q", word)
		default:
			words = append(words, strings.ToUpper(word))
			end = span[1]
		}
	}
	return text[:end], checkWords(words)
}

// Names returns the words of a text without their quotes, in lower case.
func Names(text string) []string {
	names := token.FindAllString(strings.ToLower(text), -1)
	for i, name := range names {
		names[i] = unquote(name)
	}
	return names
}

func checkWords(words []string) error {
	if len(words) == 0 {
		return errors.New("the query is empty")
	}
	switch verb := words[0]; {
	case verb == "EXPLAIN" && len(words) > 3 && words[1] == "QUERY":
		return checkWords(words[3:])
	case verb == "EXPLAIN":
		return checkWords(words[1:])
	case verb == "PRAGMA":
		return checkPragma(words[1:])
	case verb == "WITH":
		for i, word := range words[1:] {

			// replace() is also a function.
			isFunction := word == "REPLACE" && (i+2 >= len(words) || words[i+2] != "INTO")
			if words[i] == ")" && slices.Contains(writing, word) && !isFunction {
				return refuse(word)
			}
		}
	case verb == ".":
		return errors.New("dot commands belong to the sqlite3 shell; " +
			"to list the views, run: SELECT name FROM sqlite_schema WHERE type = 'view'")
	case slices.Contains(writing, verb) || slices.Contains(others, verb):
		return refuse(verb)
	case !slices.Contains(reading, verb):
		return suggest.Unknown("statement", verb, reading)
	}
	return nil
}

func checkPragma(words []string) error {
	if len(words) > 2 && words[1] == "." {
		words = words[2:]
	}
	if len(words) == 0 {
		return nil
	}
	name := unquote(words[0])
	if slices.Contains(actingPragmas, name) || len(words) > 1 && !slices.Contains(readingPragmas, name) {
		return refuse("this PRAGMA")
	}
	return nil
}

func refuse(what string) error {
	return fmt.Errorf("query is read-only, so %s is refused; nothing was changed", what)
}

func unquote(word string) string { return strings.Trim(word, "'\"`[]") }
