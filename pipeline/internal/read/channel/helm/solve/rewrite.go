package solve

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// Mark is the function that rewritten templates call with the file and the offset of each text that they reach.
const Mark = "reachText"

// condition matches a pipeline up to the end of its action.
var condition = regexp.MustCompile(`^((?:"(?:\\.|[^"\\])*"|` + "`[^`]*`|[^\"`]" + `)*?)(?:\s+-)?\}\}`)

// Forced is a condition that is replaced by its outcome.
type Forced struct {
	Place
	Text    string
	Outcome bool
}

// String spells it for a reader, as "if X" or "unless X".
func (f Forced) String() string {
	text := strings.Join(strings.Fields(f.Text), " ")
	if f.Outcome {
		return "if " + text
	}
	return "unless " + text
}

// equals is false for a condition on a variable or on the dot, which may stand for something else in each place.
func (f Forced) equals(other Forced) bool {
	chartOf := func(file string) string { return file[:max(strings.LastIndex(file, "templates/"), 0)] }
	isAbsolute := strings.Contains(f.Text, ".Values.") || strings.Contains(f.Text, ".Capabilities.")
	return f.Text == other.Text && isAbsolute && chartOf(f.File) == chartOf(other.File)
}

// Force returns the conditions on the way to a branch that values do not decide, with a setting for the others.
// If values seem to decide all, it returns those that the defaults do not meet.
func (c *Chart) Force(b Branch) (Setting, []Forced) {
	for _, isForced := range []func(ways) bool{
		func(all ways) bool { return slices.ContainsFunc(all, func(w way) bool { return w.assumed }) },
		func(all ways) bool { return len(all) > 0 && all[0].cost() > 0 },
	} {
		var forced []Forced
		var rest []guard
		for _, g := range b.guards {
			if f, can := c.forced(g); can && isForced(c.test(g.term, truthy, g.want)) {
				forced = append(forced, f)
			} else {
				rest = append(rest, g)
			}
		}
		if all := c.satisfy(rest); len(forced) > 0 && len(all) > 0 {
			return c.setting(all[0]), c.withEquals(forced)
		}
	}
	return nil, nil
}

// withEquals adds the conditions of other branches that read the same, such as that of a role's binding.
func (c *Chart) withEquals(forced []Forced) []Forced {
	seen := map[*parse.PipeNode]bool{}
	for _, b := range c.Branches {
		for _, g := range b.guards {
			if seen[g.pipe] {
				continue
			}
			seen[g.pipe] = true
			f, can := c.forced(g)
			i := slices.IndexFunc(forced, f.equals)
			if can && i >= 0 {
				f.Outcome = forced[i].Outcome
				forced = append(forced, f)
			}
		}
	}
	return forced
}

func (c *Chart) forced(g guard) (f Forced, can bool) {
	if g.pipe == nil || len(g.pipe.Decl) > 0 {
		return Forced{}, false
	}
	match := condition.FindStringSubmatch(c.texts[g.file][g.pipe.Pos:])
	if match == nil {
		return Forced{}, false
	}
	return Forced{Place{g.file, int(g.pipe.Pos)}, match[1], g.want}, true
}

// Rewrite returns a file with a call of Mark before each of the texts, and with the conditions forced.
func (c *Chart) Rewrite(file string, texts []Place, forced []Forced) string {
	type edit struct {
		offset, length int
		text           string
	}
	var edits []edit
	for _, at := range texts {
		if at.File == file {
			edits = append(edits, edit{at.Offset, 0, fmt.Sprintf("{{%s %q %d}}", Mark, file, at.Offset)})
		}
	}
	for _, f := range forced {
		if f.File == file {
			edits = append(edits, edit{f.Offset, len(f.Text), fmt.Sprint(f.Outcome)})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.offset - b.offset })
	var out strings.Builder
	text, done := c.texts[file], 0
	for _, e := range edits {
		if e.offset >= done {
			out.WriteString(text[done:e.offset] + e.text)
			done = e.offset + e.length
		}
	}
	return out.String() + text[done:]
}
