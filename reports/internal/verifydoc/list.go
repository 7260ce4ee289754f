package verifydoc

import (
	"fmt"
	"slices"
	"strings"
)

// itemList is the "Permissions: ..." and "Resources: ..." items under one heading or label.
type itemList struct {
	current, previous record
	last              field // takes the values on the following lines
	lastIndent        int
	lastIsItem        bool
	wantsMore         bool
}

// item reads a line if it is a field of a list, or the values of one.
func (r *reader) item(n int, p phrase, indent int, isItem bool) bool {
	l := &r.list
	title, value, hasColon := strings.Cut(p.plain, ":")
	value = strings.TrimSpace(value)
	f := fieldOf(title)
	if !hasColon && (!isItem || f != fieldVerbs && f != fieldResources) {
		f = fieldOther
	}
	switch {
	case f == fieldProfile:
		r.profile = value
	case f == fieldOnlyRole:
		r.role = value
	case f == fieldCovers && strings.EqualFold(value, "every role"):
		r.complete = true
	case hasColon && f != fieldRemark && (f < fieldGroups || f > fieldNamespace) && isShorthand(title, value):
		r.endRecord()
		r.add(record{n, map[field]phrase{fieldResources: {plain: title}, fieldVerbs: {plain: value}}}, "")
	case f >= fieldGroups && f <= fieldNamespace || f == fieldRemark:
		if _, repeated := l.current.fields[f]; repeated && f != fieldRemark {
			r.endRecord()
		}
		if l.current.fields == nil {
			l.current = record{n, map[field]phrase{}}
		}
		l.last, l.lastIndent, l.lastIsItem = f, indent, isItem
		l.extend(n, value)
	case l.last != fieldOther && l.continuedBy(p, indent, isItem):
		l.extend(n, p.plain)
	default:
		return false
	}
	if len(l.current.fields[l.last].plain) > maxLineSize {
		r.err = &lineError{n, fmt.Errorf("the list is over the limit of %d KiB", maxLineSize>>10)}
	}
	return true
}

// isShorthand recognizes "pods, services: get, list".
func isShorthand(title, value string) bool {
	verbs := verbsOf(value)
	oneWordEach := len(strings.Fields(title)) <= strings.Count(title, ",")+1 ||
		strings.Contains(title, "(") || strings.Contains(title, " in ")
	hasUnknown := slices.ContainsFunc(verbs, func(verb string) bool { return !isKnownVerb(verb) })
	return len(verbs) > 0 && oneWordEach && !hasUnknown
}

func (l *itemList) continuedBy(p phrase, indent int, isItem bool) bool {
	if strings.HasSuffix(p.plain, ":") {
		return false
	}
	if !isItem {
		return l.wantsMore && !strings.HasSuffix(p.plain, ".") || l.lastIsItem && indent > l.lastIndent
	}
	return indent > l.lastIndent || !l.lastIsItem && l.wantsMore
}

func (l *itemList) extend(n int, value string) {
	before := l.current.fields[l.last].plain
	l.current.fields[l.last] = phrase{plain: strings.TrimSpace(before + " " + value)}
	if before == "" && (l.last == fieldResources || l.last == fieldURLs) {
		l.current.line = n
	}
	// A title on its own line takes every item below it.
	belowTitle := l.wantsMore && !l.lastIsItem && !strings.Contains(value, ",")
	l.wantsMore = value == "" || strings.HasSuffix(value, ",") || belowTitle
}

// endRecord closes the items that were read so far. Verbs hold for every later list of resources under the same label.
func (r *reader) endRecord() {
	l := &r.list
	rec := l.current
	l.current = record{}
	l.last = fieldOther
	l.wantsMore = false
	hasTargets := rec.fields[fieldResources].plain+rec.fields[fieldURLs].plain != ""
	hasVerbs := rec.fields[fieldVerbs].plain != ""
	switch {
	case hasTargets && !hasVerbs && l.previous.fields != nil:
		rec.fields[fieldVerbs] = l.previous.fields[fieldVerbs]
	case hasTargets && !hasVerbs:
		r.skip(rec.line, "resources without permissions beside them are not compared")
		return
	case !hasTargets && !slices.ContainsFunc(verbsOf(rec.fields[fieldVerbs].plain), isKnownVerb):
		return
	}
	l.previous = rec
	r.add(rec, "")
}
