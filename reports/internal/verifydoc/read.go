package verifydoc

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// Text that is not Markdown has headings too. These levels follow Markdown's six.
const (
	levelMarked   = 7 + iota // numbered, or with the anchor sign that a browser copies
	levelPlain               // a short line on its own
	levelCaption             // only says what kind of table follows, or ends in a colon
	levelListItem            // plus its indentation
)

const maxHeadingWords = 10

var (
	bullet        = regexp.MustCompile(`^(?:[-*+]\s+|[•◦▪▫‣·●○■–]\s*)`)
	numbering     = regexp.MustCompile(`^\d+(?:\.\d+)*[.)]\s+`)
	anchorSign    = regexp.MustCompile(`\s*(?:¶|\s#|\{#[\w-]+\})$`)
	quoteSigns    = regexp.MustCompile(`^(?: {0,3}> ?)+`)
	onlySyntax    = regexp.MustCompile("^(?:[\\s=*_-]+|(?:```|~~~).*)$")
	grantsNothing = regexp.MustCompile(`(?i)^no permissions are (granted|defined)\.$`)
)

// document is what a page says.
type document struct {
	claims        []*claim
	headings      []*heading
	unreadable    []lineNote // rows and items that look like permissions and lack a part
	skipped       []lineNote
	profile, role string // to which the page says that it is narrowed
	complete      bool   // it says that it covers every role
	saysNone      int    // the line that says that nothing is granted
	ofRolesOnly   bool   // it says so only of the release's own roles
}

type heading struct {
	phrase
	level, line int
}

// claim is one row or list item.
type claim struct {
	line        int
	headings    []*heading // outermost first
	owner       owner
	permissions []scopedPermission
}

// owner is a cell or an item that says whose permissions these are.
type owner struct {
	phrase
	field field
	kind  string
}

type lineNote struct {
	line     int
	headings []*heading
	text     string
}

// record is the fields of a row or of neighbouring list items.
type record struct {
	line   int
	fields map[field]phrase
}

type reader struct {
	document
	open  []*heading
	table *grid
	list  itemList
	size  int
	err   error
}

func read(lines []string) (*document, error) {
	r := &reader{}
	o := parseBlocks(lines)
	for i := 0; i < len(lines) && r.err == nil; i++ {
		n := i + 1
		line := quoteSigns.ReplaceAllString(lines[i], "")
		next := ""
		if n < len(lines) {
			next = lines[n]
		}
		h := o.headings[n]
		switch {
		case o.hidden[n]:
		case strings.TrimSpace(line) == "":
			r.blank()
		case h != nil && strings.Contains(line, "#"):
			r.enter(h)
		case r.row(n, line, next):
		case h != nil:
			r.enter(h)
		case !onlySyntax.MatchString(line):
			r.text(n, line)
		}
	}
	r.endRecord()
	return &r.document, r.err
}

// text reads a line that is no part of a table.
func (r *reader) text(n int, line string) {
	r.table = nil
	content := strings.TrimSpace(line)
	indent := len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))], "\t", "    "))
	isItem, isNumbered := bullet.MatchString(content), numbering.MatchString(content)
	p := inline(numbering.ReplaceAllString(bullet.ReplaceAllString(content, ""), ""))
	if r.item(n, p, indent, isItem || isNumbered) {
		return
	}
	h := &heading{phrase: p, line: n}
	switch {
	case grantsNothing.MatchString(p.plain):
		r.saysNone = n
		r.ofRolesOnly = strings.Contains(strings.ToLower(p.plain), "defined")
		return
	case isItem || isNumbered && indent > 0:
		h.level = levelListItem + indent
	case strings.HasSuffix(p.plain, ":") && len(strings.Fields(p.plain)) > 3:
		h.level = levelCaption
	case len(strings.Fields(p.plain)) > maxHeadingWords || strings.HasSuffix(p.plain, ".") || p.plain == "":
		r.endRecord()
		return
	case isNumbered || anchorSign.MatchString(p.plain):
		h.level = levelMarked
	case len(keywords(p.plain)) == 0:
		h.level = levelCaption
	default:
		h.level = levelPlain
	}
	r.enter(h)
}

func (r *reader) enter(h *heading) {
	r.endRecord()
	r.table, r.list = nil, itemList{}
	h.plain = strings.TrimSpace(numbering.ReplaceAllString(anchorSign.ReplaceAllString(h.plain, ""), ""))
	// A new slice each time, since claims keep the old one.
	r.open = append(list.Filter(r.open, func(open *heading) bool { return open.level < h.level }), h)
	r.headings = append(r.headings, h)
	if len(r.headings) > maxHeadings {
		r.err = &lineError{h.line, fmt.Errorf("the page is over the limit of %d headings and list labels", maxHeadings)}
	}
}

// skip notes why a line that looks like permissions is not compared.
func (r *reader) skip(line int, why string) {
	r.skipped = append(r.skipped, lineNote{line, r.open, why})
}

// add expands a record into a claim. Resource names in a remark count only if the page has no field for them.
func (r *reader) add(rec record, remarks string) {
	f := rec.fields
	verbs := verbsOf(f[fieldVerbs].plain)
	targets := resourcesOf(f[fieldResources].plain, groupsOf(f[fieldGroups].plain))
	targets = append(targets, urlsOf(f[fieldURLs].plain)...)
	if len(verbs) == 0 || len(targets) == 0 {
		const why = "expected verbs and a resource or URL, and found only one of them"
		r.unreadable = append(r.unreadable, lineNote{rec.line, r.open, why})
		return
	}
	names := namesOf(f[fieldNames].plain)
	if _, stated := f[fieldNames]; !stated {
		names = namesInRemark(remarks)
	}
	where := scopeOf(f[fieldNamespace].plain, true)
	if !where.known {
		where = scopeOf(f[fieldScope].plain, false)
	}
	c := &claim{line: rec.line, headings: r.open}
	for _, by := range []field{fieldName, fieldSubject, fieldRole} {
		if f[by].plain != "" {
			c.owner = owner{f[by], by, kindOf(f[fieldKind].plain)}
		}
	}
	for _, t := range targets {
		if t.names == nil {
			t.names = names
		}
		r.size += len(verbs) * max(1, len(t.groups)) * max(1, len(t.names))
		if r.size > maxPermissions {
			err := fmt.Errorf("the page lists more than the limit of %d permissions", maxPermissions)
			r.err = &lineError{rec.line, err}
			return
		}
		c.permissions = append(c.permissions, t.expand(verbs, where)...)
	}
	r.claims = append(r.claims, c)
}

func (t target) expand(verbs []string, where scope) []scopedPermission {
	bases := []scopedPermission{{target: t.text, isURL: t.isURL, anyGroup: !t.isURL, scope: where}}
	if !t.isURL && t.groups != nil {
		bases = nil
		for _, group := range t.groups {
			bases = append(bases, scopedPermission{target: t.text, group: group, scope: where})
		}
	}
	var permissions []scopedPermission
	for _, p := range bases {
		for _, p.verb = range verbs {
			p.named = !t.isURL && len(t.names) > 0
			if !p.named {
				permissions = append(permissions, p)
				continue
			}
			for _, p.name = range t.names {
				permissions = append(permissions, p)
			}
		}
	}
	return permissions
}
