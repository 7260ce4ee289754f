package queries

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// parameterOrString also matches string literals, so that a colon inside one is skipped.
	parameterOrString = regexp.MustCompile(`'[^']*'|:[a-z_]+`)
	condition         = regexp.MustCompile(`\s*-- (if|unless) :([a-z_]+)$`)
)

// SQL returns the query with the arguments filled in as literals. It runs as it is in sqlite3 3.37 or later.
// An error means that the arguments do not suit the report.
func (r Report) SQL(args Arguments) (string, error) {
	if err := r.check(args); err != nil {
		return "", err
	}
	var lines []string
	for line := range strings.SplitSeq(r.body, "\n") {
		if name, ok := strings.CutPrefix(line, "-- with :"); ok {
			if args[name] == "" {
				break
			}
			lines = nil
		} else if filled, keep := fillLine(line, args); keep {
			lines = append(lines, filled)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n", nil
}

func (r Report) check(args Arguments) error {
	var flags []string
	for _, p := range r.Parameters {
		flags = append(flags, "--"+p.Flag())
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if args[name] != "" && !r.Takes(name) {
			return fmt.Errorf("report %s does not take --%s; it takes %s",
				r.Name, Parameter{Name: name}.Flag(), cmp.Or(strings.Join(flags, ", "), "no filter"))
		}
	}
	for _, p := range r.Parameters {
		switch given := args[p.Name] != ""; {
		case p.Required && !given:
			return fmt.Errorf("report %s needs --%s", r.Name, p.Flag())
		case given && p.Needs != "" && args[p.Needs] == "":
			return fmt.Errorf("--%s needs --%s", p.Flag(), Parameter{Name: p.Needs}.Flag())
		}
	}
	return nil
}

func fillLine(line string, args Arguments) (filled string, keep bool) {
	for match := condition.FindStringSubmatch(line); match != nil; match = condition.FindStringSubmatch(line) {
		if (args[match[2]] != "") != (match[1] == "if") {
			return "", false
		}
		line = strings.TrimSuffix(line, match[0])
	}
	keep = true
	filled = parameterOrString.ReplaceAllStringFunc(line, func(token string) string {
		name, ok := strings.CutPrefix(token, ":")
		if !ok {
			return token
		}
		keep = keep && args[name] != ""
		return literal(args[name])
	})
	return filled, keep
}

// literal quotes text for SQL. It uses hexadecimal for text that a terminal or the sqlite3 shell might act on.
func literal(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Sprintf("CAST(x'%x' AS TEXT)", text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
