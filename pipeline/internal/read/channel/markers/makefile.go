package markers

import (
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const maxIncludes = 100

// makefile is a Makefile with its includes, as make would read it with no arguments and an empty environment.
type makefile struct {
	dir       string
	read      func(name string) (string, error)
	files     []string
	variables map[string]variable
	recipes   []recipe
	// prerequisites tell which stems a pattern rule is used with.
	prerequisites []string
	depth, work   int
}

type variable struct {
	text     string
	expanded bool
}

type recipe struct {
	text string
	at   rbac.Location
	rule *rule
}

// rule is the head of a recipe. Its pattern is set for a static pattern rule.
type rule struct{ targets, pattern string }

// branch is the state of one conditional.
type branch struct{ active, taken bool }

// readMakefile reads the file at name, for a make that is started in dir.
func readMakefile(name, dir string, read func(string) (string, error)) *makefile {
	m := &makefile{dir: dir, read: read, variables: map[string]variable{}}
	for _, name := range []string{"CURDIR", "PWD"} {
		m.variables[name] = variable{path.Join(root, dir), true}
	}
	m.variables["MAKE"] = variable{"make", true}
	m.include(name)
	return m
}

// commands returns the generator calls of all recipes.
func (m *makefile) commands() []command {
	var commands []command
	for _, r := range m.recipes {
		for _, automatic := range m.targetsOf(r) {
			for line := range strings.Lines(m.expand(r.text, automatic)) {
				if strings.Contains(line, "rbac") || strings.Contains(line, " all") {
					sh := newShell(m.dir)
					sh.work = m.work
					line = strings.TrimLeft(strings.TrimSpace(line), "@-+ \t")
					commands = append(commands, sh.commands(line, r.at)...)
					m.work = sh.work
				}
			}
			if len(commands) > maxRuns || m.work > maxWork {
				return append(commands, unreadCommand(r.at, m.dir))
			}
		}
	}
	return commands
}

// targetsOf returns the automatic variables for each target that a recipe depends on.
func (m *makefile) targetsOf(r recipe) []map[string]string {
	var all []map[string]string
	if strings.Contains(r.text, "$*") || strings.Contains(r.text, "$@") || strings.Contains(r.text, "$(*)") {
		targets := strings.Fields(r.rule.targets)
		pattern := strings.TrimSpace(r.rule.pattern)
		if len(targets) == 1 && strings.Contains(targets[0], "%") {
			targets, pattern = m.prerequisites, targets[0]
		}
		m.work += len(targets)
		for _, target := range targets {
			stem, matches := stemOf(pattern, target)
			if (matches || pattern == "") && !strings.Contains(target, "%") {
				all = append(all, map[string]string{"@": target, "*": stem})
			}
		}
	}
	if all == nil {
		return []map[string]string{nil}
	}
	return all
}

func (m *makefile) include(name string) {
	if slices.Contains(m.files, name) || len(m.files) >= maxIncludes {
		return
	}
	text, err := m.read(name)
	if err != nil {
		return // its variables stay unknown
	}
	m.files = append(m.files, name)
	m.variables["MAKEFILE_LIST"] = variable{m.variables["MAKEFILE_LIST"].text + " " + path.Join(root, name), true}
	var (
		branches []branch
		current  *rule
		defined  []string
	)
	for line := range logicalLines(text) {
		statement := strings.TrimSpace(withoutComment(line.Text))
		keyword, rest := cutKeyword(statement)
		active := len(branches) == 0 || branches[len(branches)-1].active
		switch {
		case defined != nil && keyword != "endef":
			defined = append(defined, line.Text)
		case defined != nil:
			if active {
				m.variables[defined[0]] = variable{text: strings.Join(defined[1:], "\n")}
			}
			defined = nil
		case current != nil && strings.HasPrefix(line.Text, "\t"):
			if active {
				m.addRecipe(recipe{line.Text, rbac.Location{Path: name, Line: line.Line}, current})
			}
		case isConditional(keyword) || keyword == "else" || keyword == "endif":
			branches = m.branch(branches, keyword, rest)
		case keyword == "define":
			defined = []string{strings.TrimRight(rest, " :?=")}
		case !active || statement == "":
		case keyword == "include" || keyword == "-include" || keyword == "sinclude":
			for included := range strings.FieldsSeq(m.expand(rest, nil)) {
				if included, known := inRepository(path.Join(root, m.dir), included); known {
					m.include(included)
				}
			}
		default:
			current = m.statement(statement, rbac.Location{Path: name, Line: line.Line})
		}
	}
}

// addRecipe keeps only lines that may call the generator, because expanding all others would cost more than the rest.
func (m *makefile) addRecipe(r recipe) {
	lower := strings.ToLower(r.text)
	if strings.Contains(lower, "gen") || strings.Contains(lower, "rbac") || strings.Contains(lower, "$(call") {
		m.recipes = append(m.recipes, r)
	}
}

// statement reads an assignment or the head of a rule, which it returns.
func (m *makefile) statement(text string, at rbac.Location) *rule {
	i := indexOutside(text, ":=")
	if i < 0 {
		return nil
	}
	if value, found := strings.CutPrefix(strings.TrimLeft(text[i:], ":"), "="); found {
		m.assign(text[:i], text[i] == ':', strings.TrimSpace(value))
		return nil
	}
	r := &rule{targets: m.expand(text[:i], nil)}
	rest := strings.TrimLeft(text[i:], ":")
	if j := indexOutside(rest, ";"); j >= 0 {
		m.addRecipe(recipe{rest[j+1:], at, r})
		rest = rest[:j]
	}
	if j := indexOutside(rest, ":"); j >= 0 {
		r.pattern = m.expand(rest[:j], nil)
		rest = rest[j+1:]
	}
	m.prerequisites = append(m.prerequisites, strings.Fields(m.expand(rest, nil))...)
	return r
}

func (m *makefile) assign(left string, immediate bool, value string) {
	names := strings.Fields(m.expand(strings.TrimRight(left, "?+!"), nil))
	if len(names) == 0 {
		return
	}
	name := names[len(names)-1]
	old, set := m.variables[name]
	switch operator := left[len(left)-1]; {
	case operator == '?' && set:
	case operator == '!':
		m.variables[name] = variable{m.expand("$(shell "+value+")", nil), true}
	case operator == '+' && set:
		if old.expanded {
			value = m.expand(value, nil)
		}
		m.variables[name] = variable{m.bounded(old.text + " " + value), old.expanded}
	case immediate:
		m.variables[name] = variable{m.expand(value, nil), true}
	default:
		m.variables[name] = variable{text: value}
	}
}

func (m *makefile) branch(branches []branch, keyword, rest string) []branch {
	last := len(branches) - 1
	switch {
	case isConditional(keyword):
		enclosing := last < 0 || branches[last].active
		holds := enclosing && m.holds(keyword, rest)
		return append(branches, branch{holds, holds || !enclosing})
	case last < 0:
	case keyword == "endif":
		return branches[:last]
	default:
		keyword, rest = cutKeyword(rest)
		holds := !branches[last].taken && (!isConditional(keyword) || m.holds(keyword, rest))
		branches[last] = branch{holds, holds || branches[last].taken}
	}
	return branches
}

// holds evaluates a condition, in which what is unknown counts as empty.
func (m *makefile) holds(keyword, condition string) bool {
	value := func(text string) string {
		text = strings.TrimSpace(m.expand(text, nil))
		if isKnown(text) {
			return text
		}
		return ""
	}
	if keyword == "ifdef" || keyword == "ifndef" {
		return (m.variables[value(condition)].text != "") == (keyword == "ifdef")
	}
	sides := strings.Fields(strings.NewReplacer(`"`, "|", "'", "|").Replace(condition))
	if strings.HasPrefix(condition, "(") {
		sides = splitArgumentList(enclosed(condition))
	}
	return (len(sides) == 2 && value(sides[0]) == value(sides[1])) == (keyword == "ifeq")
}

func isConditional(keyword string) bool {
	return keyword == "ifeq" || keyword == "ifneq" || keyword == "ifdef" || keyword == "ifndef"
}

func cutKeyword(text string) (keyword, rest string) {
	if i := strings.IndexAny(text, " \t("); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func withoutComment(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	if i := indexOutside(line, "#"); i == 0 || i > 0 && line[i-1] != '\\' {
		return line[:i]
	}
	return line
}
