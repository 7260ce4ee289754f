package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// StandardVerbs are those of the resource API, in the order in which reports show them.
var StandardVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}

var verbOrder = append([]string{permission.All}, StandardVerbs...)

// FoldVerbs returns each verb once: the wildcard, then StandardVerbs, then other verbs by name.
func FoldVerbs(verbs []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(verbs), compareVerbs))
}

func compareVerbs(a, b string) int {
	rank := func(verb string) int {
		if i := slices.Index(verbOrder, verb); i >= 0 {
			return i
		}
		return len(verbOrder)
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}

// Place spells path:line, or the path alone when the line is not known.
func Place(path string, line int) string {
	if path == "" || line <= 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

// ShortSHA abbreviates a commit or a chart's hash.
func ShortSHA(sha string) string {
	const length = 9
	sha = strings.TrimPrefix(sha, "sha256:")
	return sha[:min(len(sha), length)]
}

// Day returns the date of a timestamp.
func Day(timestamp string) string { return timestamp[:min(len(timestamp), len(time.DateOnly))] }

// SomeOf lists the first few names and counts the rest. It lists a single extra name instead of saying "and 1 more".
func SomeOf(names []string, most int) string {
	if len(names) > most+1 {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// Scope spells where a grant holds. The namespace is empty for a cluster-wide one.
func Scope(namespace string) string {
	if namespace == "" {
		return "cluster-wide"
	}
	return "in namespace " + namespace
}

// Qualified spells namespace/name, or the name alone when there is no namespace.
func Qualified(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}

// GapNote follows a heading about a release that was not read in full. It is empty without gaps.
func GapNote(gaps int) string {
	if gaps == 0 {
		return ""
	}
	return " (" + plural.Count(gaps, "gap") + " may hide more)"
}

// Capitalized takes text that starts with an ASCII character.
func Capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
