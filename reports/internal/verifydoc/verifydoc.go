// Package verifydoc compares a published permission page with what a release ships.
//
// It reads the page into claims, finds the role or subject that each is about, and compares the two by meaning.
package verifydoc

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// namesShown is how many names a note lists.
const namesShown = 5

var errNoPermissions = errors.New(`found no permissions; expected a table with "Resources" and "Verbs" columns, ` +
	`or list items that begin with "Resources:" and "Permissions:", outside code blocks`)

// Options say what a page is compared with. File is its name in messages.
type Options struct {
	File             string
	Component, Tag   string
	Roles            []string
	Section, Profile string
	AllRoles         bool
}

// Result is what a comparison found.
type Result struct {
	Differences []Difference
	// Notes say what was compared with what, and what was not.
	Notes []string
}

// Verify reads a page and compares it with a release.
func Verify(ctx context.Context, db *sql.DB, page io.Reader, o Options) (*Result, error) {
	release, err := ledger.Resolve(ctx, db, o.Component, o.Tag)
	if err != nil {
		return nil, err
	}
	doc, err := parse(page)
	if located, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", o.File, located.line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.File, err)
	}
	profile := cmp.Or(o.Profile, doc.profile)
	holders, err := loadHolders(ctx, db, release, profile, doc.role)
	if err != nil {
		return nil, err
	}
	result, err := check(doc, holders, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.File, err)
	}
	if profile != "" {
		result.Notes = append(result.Notes, "compared only with the Helm profile "+profile)
	}
	if doc.role != "" {
		result.Notes = append(result.Notes, "compared only with the role "+doc.role+", as the page says")
	}
	const query = `SELECT DISTINCT path FROM gaps` + ledger.InRelease + `AND counts ORDER BY 1`
	gaps, err := ledger.Strings(ctx, db, query, release.Component, release.Tag)
	if len(gaps) > 0 {
		result.Notes = append(result.Notes,
			"the release may grant more, since these were not read in full: "+ledger.SomeOf(gaps, namesShown))
	}
	return result, err
}

func parse(page io.Reader) (*document, error) {
	lines, err := decode(page)
	if err != nil {
		return nil, err
	}
	doc, err := read(lines)
	if err != nil {
		return nil, err
	}
	doc.dropChanges()
	if len(doc.claims) > 0 || doc.saysNone > 0 {
		return doc, nil
	}
	if hints := slices.Concat(doc.unreadable, doc.skipped); len(hints) > 0 {
		return nil, fmt.Errorf("%w (line %d: %s)", errNoPermissions, hints[0].line, hints[0].text)
	}
	return nil, errNoPermissions
}

func check(doc *document, holders []*holder, o Options) (*Result, error) {
	selected, err := doc.selection(o.Section)
	if err != nil {
		return nil, err
	}
	r := newResolver(holders, o.Component, doc.claims)
	sections, err := r.sections(doc, selected, o)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	isSelected := func(c *claim) bool { return selected(c.headings) }
	for _, s := range sections {
		if !slices.ContainsFunc(s.claims, isSelected) {
			continue
		}
		// A grant without a row belongs to no part of the section, so it is reported only if all of it is selected.
		whole := !slices.ContainsFunc(s.claims, func(c *claim) bool { return !isSelected(c) })
		found := slices.DeleteFunc(compare(s.claims, s.holders), func(m mismatch) bool {
			return m.claim == nil && !whole || m.claim != nil && !isSelected(m.claim)
		})
		result.Differences = append(result.Differences, toDifferences(found, s)...)
		result.Notes = append(result.Notes, s.note())
	}
	if o.Section == "" && len(o.Roles) == 0 {
		missing := r.missing(doc, sections)
		if o.AllRoles || doc.complete {
			undocumented := toDifferences(compare(nil, missing), &section{holders: missing})
			result.Differences = append(result.Differences, undocumented...)
		} else if len(missing) > 0 {
			names := ledger.SomeOf(namesOfHolders(missing), namesShown)
			result.Notes = append(result.Notes, "roles that the page does not mention are not compared: "+names)
		}
	}
	for _, note := range doc.unreadable {
		if selected(note.headings) {
			unreadable := Difference{Line: note.line, Kind: Unreadable, Detail: note.text}
			result.Differences = append(result.Differences, unreadable)
		}
	}
	for _, note := range doc.skipped {
		if selected(note.headings) {
			result.Notes = append(result.Notes, fmt.Sprintf("line %d: %s", note.line, note.text))
		}
	}
	slices.SortStableFunc(result.Differences, func(a, b Difference) int { return a.Line - b.Line })
	return result, nil
}

func (r *resolver) sections(doc *document, selected func([]*heading) bool, o Options) ([]*section, error) {
	claims := list.Filter(doc.claims, func(c *claim) bool { return selected(c.headings) })
	// A page that was written for one role needs no narrowing to it.
	narrowed := len(o.Roles) > 0 && (len(o.Roles) > 1 || nameKey(o.Roles[0]) != nameKey(doc.role))
	switch {
	case len(doc.claims) == 0 && o.Section == "":
		denied := list.Filter(r.holders, func(h *holder) bool {
			if h.isSubject() {
				return !doc.ofRolesOnly
			}
			return doc.includesRole(h)
		})
		return []*section{{claims: []*claim{{line: doc.saysNone}}, holders: denied}}, nil
	case len(claims) == 0:
		return nil, fmt.Errorf("section %q: %w", o.Section, errNoPermissions)
	case narrowed:
		return r.assignTo(claims, o.Roles, o.Section != "")
	}
	return r.assign(doc.claims), nil
}

// missing returns the roles that no section is about. A complete page of subjects must have every subject too.
func (r *resolver) missing(doc *document, sections []*section) []*holder {
	var mentioned, subjects []*holder
	for _, s := range sections {
		mentioned = append(mentioned, s.holders...)
	}
	if doc.complete && slices.ContainsFunc(mentioned, (*holder).isSubject) {
		subjects = list.Filter(r.holders, func(h *holder) bool { return h.isSubject() && !slices.Contains(mentioned, h) })
	}
	roles := r.unmentioned([]*section{{holders: slices.Concat(mentioned, subjects)}})
	return append(subjects, list.Filter(roles, doc.includesRole)...)
}

// includesRole is false for all other roles when the page says that it is about one.
func (d *document) includesRole(h *holder) bool {
	return d.role == "" || slices.Contains(h.keys, nameKey(d.role))
}

// selection returns a test for being under the heading that equals title, or failing that one that contains it.
func (d *document) selection(title string) (func([]*heading) bool, error) {
	if title == "" {
		return func([]*heading) bool { return true }, nil
	}
	key := func(text string) string { return strings.Trim(nameKey(numbering.ReplaceAllString(text, "")), "#: ") }
	wanted := key(inline(title).plain)
	for _, matches := range []func(*heading) bool{
		func(h *heading) bool {
			return key(h.plain) == wanted || len(h.codes) > 0 && h.level < levelCaption && key(h.codes[0]) == wanted
		},
		func(h *heading) bool { return strings.Contains(key(h.plain), wanted) },
	} {
		if slices.ContainsFunc(d.headings, matches) {
			return func(headings []*heading) bool { return slices.ContainsFunc(headings, matches) }, nil
		}
	}
	return nil, suggest.Unknown("section", title, list.Map(d.headings, func(h *heading) string { return h.plain }))
}

func (s *section) note() string {
	what := fmt.Sprintf("%d entries from line %d are", len(s.claims), s.claims[0].line)
	if len(s.claims) == 1 {
		what = fmt.Sprintf("line %d is", s.claims[0].line)
	}
	if len(s.holders) == 0 && s.name != "" {
		return fmt.Sprintf("%s about %s, which the release lacks", what, s.name)
	}
	names := list.Map(s.holders, func(h *holder) string { return h.Kind + " " + h.shownName() })
	return what + " held against " + cmp.Or(ledger.SomeOf(names, namesShown), "a release without roles")
}

var changesTitle = regexp.MustCompile(`^Changes since [^\s:]+$`)

// dropChanges removes the section "Changes since TAG", since it also names permissions that are gone.
func (d *document) dropChanges() {
	isChanges := func(h *heading) bool { return h.level < levelCaption && changesTitle.MatchString(h.plain) }
	underChanges := func(headings []*heading) bool { return slices.ContainsFunc(headings, isChanges) }
	dropped := list.Filter(d.claims, func(c *claim) bool { return underChanges(c.headings) })
	d.claims = slices.DeleteFunc(d.claims, func(c *claim) bool { return underChanges(c.headings) })
	d.unreadable = slices.DeleteFunc(d.unreadable, func(r lineNote) bool { return underChanges(r.headings) })
	d.skipped = slices.DeleteFunc(d.skipped, func(r lineNote) bool { return underChanges(r.headings) })
	if len(dropped) > 0 {
		d.skipped = append(d.skipped, lineNote{dropped[0].line, dropped[0].headings, "a section of changes is not compared"})
	}
}
