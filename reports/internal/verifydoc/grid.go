package verifydoc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type separator int

const (
	byPipe separator = iota
	byTab
	bySpaces
)

var (
	delimiterRow = regexp.MustCompile(`^[\s|:+]*-[\s|:+-]*$`)
	wideGap      = regexp.MustCompile(` {2,}`)
	tick         = regexp.MustCompile(`(?i)^(?:x|y|yes|true|[✓✔✅☑●•]\x{fe0f}?|:(?:white_check_mark|heavy_check_mark):)$`)
)

// grid is the table that is being read.
type grid struct {
	separator
	columns  []field
	verbs    map[int]string // the columns that are named for a verb and hold ticks
	compared bool           // whether its rows state permissions
	above    map[field]phrase
	paused   bool // by a blank line
}

// row reads a line if it is a header or a row of a table. A header may follow another table's rows directly.
func (r *reader) row(n int, line, next string) bool {
	if r.table != nil && delimiterRow.MatchString(line) {
		return true
	}
	underlined := strings.Contains(next, "|") && delimiterRow.MatchString(next)
	for _, sep := range []separator{byPipe, byTab, bySpaces} {
		inTable := r.table != nil && !r.table.paused && !underlined
		if inTable && (sep != r.table.separator || strings.Contains(line, "`")) {
			continue
		}
		if g := header(sep, sep.split(line), underlined); g != nil {
			r.begin(n, g)
			return true
		}
	}
	if r.table == nil {
		return false
	}
	cells := r.table.split(line)
	isListItem := r.table.separator != byPipe && bullet.MatchString(strings.TrimSpace(line))
	if len(cells) == 0 || isListItem && len(cells) < len(r.table.columns) {
		return false
	}
	r.table.paused = false
	if r.table.compared {
		r.cells(n, cells)
	}
	return true
}

func (r *reader) blank() {
	if r.table != nil {
		r.table.paused = true
	}
}

// header returns the table that cells begin, or nil.
func header(sep separator, cells []string, underlined bool) *grid {
	g := &grid{separator: sep, verbs: map[int]string{}, above: map[field]phrase{}}
	for i, cell := range cells {
		title := inline(cell).plain
		if strings.HasSuffix(title, ":") && sep != byPipe {
			return nil
		}
		f := fieldOf(title)
		if f != fieldRemark && g.has(f) {
			f = fieldOther
		}
		g.columns = append(g.columns, f)
		if title != "*" && isKnownVerb(title) {
			g.verbs[i] = title
		}
	}
	if len(g.verbs) < 2 {
		clear(g.verbs)
	}
	if !g.hasTargets() && g.has(fieldNames) && g.has(fieldVerbs) {
		g.columns[slices.Index(g.columns, fieldNames)] = fieldResources
	}
	g.compared = (g.has(fieldVerbs) || len(g.verbs) > 0) && g.hasTargets()
	if g.compared || underlined && sep == byPipe && len(cells) > 0 {
		return g
	}
	return nil
}

func (r *reader) begin(n int, g *grid) {
	r.endRecord()
	r.table = g
	switch {
	case len(g.columns) > maxColumns:
		r.err = &lineError{n, fmt.Errorf("the table is over the limit of %d columns", maxColumns)}
	case g.has(fieldChange):
		g.compared = false
	case g.compared && g.has(fieldLine) && !g.has(fieldRole):
		g.compared = false
		r.skip(n, "a table of markers states no role's permissions and is not compared")
	case !g.compared && g.has(fieldVerbs) != g.hasTargets():
		r.skip(n, `a table without both a "Resources" and a "Verbs" column is not compared`)
	}
}

func (r *reader) cells(n int, cells []string) {
	g := r.table
	rec := record{n, map[field]phrase{}}
	var remarks, ticked []string
	var filled []phrase
	for i, f := range g.columns {
		var cell phrase
		if i < len(cells) {
			cell = inline(cells[i])
		}
		if cell.plain != "" {
			filled = append(filled, cell)
		}
		switch verb, isVerb := g.verbs[i]; {
		case isVerb && tick.MatchString(cell.plain):
			ticked = append(ticked, verb)
		case f == fieldRemark || f == fieldOther:
			remarks = append(remarks, cell.plain)
		case cell.plain == "" && f >= fieldRole && f <= fieldKind:
			// An empty cell continues the one above, as a merged cell does.
			rec.fields[f] = g.above[f]
		default:
			rec.fields[f], g.above[f] = cell, cell
		}
	}
	switch {
	case len(filled) == 0, len(g.verbs) > 0 && len(ticked) == 0 && len(filled) > 1 && !g.has(fieldVerbs):
		return
	case len(filled) == 1 && strings.Contains(cells[0], "**"):
		r.enter(&heading{phrase: filled[0], level: levelListItem, line: n})
		r.table = g
		return
	case len(ticked) > 0:
		rec.fields[fieldVerbs] = phrase{plain: rec.fields[fieldVerbs].plain + " " + strings.Join(ticked, " ")}
	}
	r.add(rec, strings.Join(remarks, ". "))
}

func (g *grid) has(f field) bool { return slices.Contains(g.columns, f) }

func (g *grid) hasTargets() bool { return g.has(fieldResources) || g.has(fieldURLs) }

// split returns nil for a line without the separator.
func (s separator) split(line string) []string {
	var cells []string
	switch s {
	case byTab:
		cells = strings.Split(line, "\t")
	case bySpaces:
		cells = wideGap.Split(strings.TrimSpace(line), -1)
	case byPipe:
		// A NUL, which no page holds, stands in for an escaped pipe during the split.
		line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
		if !strings.Contains(line, "|") {
			return nil
		}
		for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|") {
			cells = append(cells, strings.ReplaceAll(cell, "\x00", "|"))
		}
		return cells
	}
	if len(cells) < 2 {
		return nil
	}
	return cells
}
