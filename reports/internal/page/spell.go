package page

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/permission"
)

var (
	plainValue = regexp.MustCompile(`^(?:[A-Za-z0-9*/]|\{\{\w+\}\})(?:[\w*./:-]*(?:[\w*/]|\{\{\w+\}\}))*$`)
	// A reader would take these for words of the sentence, not for values.
	ordinaryWord = regexp.MustCompile(`^(?i:core|all|any|none|empty|and|or|in|n/a)$`)
	versioned    = regexp.MustCompile(`(?i)(?:^|/)v\d`)
	// Quoted values escape these, since Markdown parsers disagree about them in a table.
	markdownSigns = strings.NewReplacer("|", `\x7c`, "`", `\x60`)
)

func code(text string) string { return table.MarkdownCode(text) }

func codeCell(text string) string { return table.MarkdownCodeCell(text) }

func verbs(items []string) string {
	return values(items, func(verb string) bool { return strings.Contains(verb, "/") })
}

func resources(items []string) string {
	return values(items, func(resource string) bool { return strings.HasPrefix(resource, "/") })
}

func urls(items []string) string { return values(items, func(string) bool { return false }) }

func names(items []string) string {
	return values(items, func(name string) bool { return name == permission.All })
}

func groups(items []string) string {
	spelled := make([]string, len(items))
	for i, group := range items {
		spelled[i] = values([]string{group}, versioned.MatchString)
		if group == "" {
			spelled[i] += " (core)"
		}
	}
	return strings.Join(spelled, ", ")
}

// values spells one of a rule's lists. A value that could be misread is quoted, so that the mistaken verb "get, list"
// does not look like two verbs.
func values(items []string, isMisleading func(string) bool) string {
	spelled := make([]string, len(items))
	for i, value := range items {
		if !plainValue.MatchString(value) || ordinaryWord.MatchString(value) || isMisleading(value) {
			value = markdownSigns.Replace(strconv.Quote(value))
		}
		spelled[i] = code(value)
	}
	return strings.Join(spelled, ", ")
}

// named spells a role or a subject for a heading.
func named(kind, name, namespace string) string {
	text := table.MarkdownCell(kind) + " " + code(name)
	if namespace != "" {
		text += " in " + code(namespace)
	}
	return text
}

func subjectCell(s diff.Account) string {
	if s.Name == "" {
		return "nobody"
	}
	text := codeCell(s.Kind + "/" + s.Name)
	if s.Namespace != "" {
		text += " in " + codeCell(s.Namespace)
	}
	return text
}

func scope(namespace string, span func(string) string) string {
	if namespace == "" {
		return "cluster-wide"
	}
	return "namespace " + span(namespace)
}
