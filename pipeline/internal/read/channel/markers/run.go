package markers

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxRuns bounds the generator runs of one release. Past it, markers go by package.
const maxRuns = 500

// run is one call of controller-gen's rbac generator.
type run struct {
	name, role, output string
	at                 rbac.Location
	class              rbac.Class
	patterns           []pattern
	tags               []string
	// modules are those that the command stands in or reads.
	modules []string
	gaps    []rbac.Gap
	// resolved says that the role's name and all paths are known, and old that the generator is v0.1.
	resolved, old bool
}

// pattern is one of a run's paths.
type pattern struct {
	dir       string
	recursive bool
	// module, if set, keeps other modules out, as import paths and go list do.
	module string
	// without holds the text that grep -v removes from the output of go list.
	without []string
}

// findRuns returns the runs of a release, and a source with a gap for each file of commands that cannot be read.
func findRuns(repo *repository, files []channel.File[file]) (runs []*run, unread []rbac.Source) {
	followed := map[string]bool{}
	for _, f := range files {
		commands, err := commandsOf(repo, f, followed)
		if err != nil {
			unread = append(unread, rbac.Source{Name: f.Path, Path: f.Path, Class: f.Class,
				Objects: rbac.Objects{Gaps: []rbac.Gap{channel.Unreadable(f.Path, f.Hash, err)}}})
		}
		if len(runs)+len(commands) > maxRuns {
			return nil, unread
		}
		for _, c := range commands {
			if r := resolve(repo, c); !slices.ContainsFunc(runs, r.duplicates) {
				r.assignName(runs)
				runs = append(runs, r)
			}
		}
	}
	return runs, unread
}

func commandsOf(repo *repository, f channel.File[file], followed map[string]bool) ([]command, error) {
	dir := path.Dir(f.Path)
	if isGo(f.Path) {
		var commands []command
		for _, line := range f.Found.Generate {
			if len(commands) > maxRuns {
				break
			}
			at := rbac.Location{Path: f.Path, Line: line.Line}
			commands = append(commands, newShell(dir).commands(line.Text, at)...)
		}
		return commands, nil
	}
	text, err := repo.text(f.Path)
	if err != nil {
		return nil, err
	}
	if isScript(f.Path) {
		return scriptCommands(repo, f.Path, text), nil
	}
	// An included file runs in the folder, and with the variables, of the Makefile above it.
	for dir != "." && !repo.has(path.Join(dir, "Makefile")) && strings.HasSuffix(f.Path, ".mk") {
		dir = path.Dir(dir)
	}
	var commands []command
	for _, name := range []string{path.Join(dir, "Makefile"), f.Path} {
		if !followed[f.Path] && !followed[name] {
			m := readMakefile(name, dir, repo.text)
			commands = append(commands, m.commands()...)
			for _, included := range m.files {
				followed[included] = true
			}
		}
	}
	return commands, nil
}

// scriptCommands tries the folders that a script is usually started in, and takes the first where its paths exist.
func scriptCommands(repo *repository, name, text string) []command {
	var first []command
	for i, dir := range []string{repo.moduleOf(path.Dir(name)), ".", path.Dir(name)} {
		sh := newShell(dir)
		sh.variables["0"] = path.Join(root, name)
		sh.variables["BASH_SOURCE"] = path.Join(root, name)
		var commands []command
		for line := range logicalLines(text) {
			commands = append(commands, sh.commands(line.Text, rbac.Location{Path: name, Line: line.Line})...)
			if len(commands) > maxRuns {
				return commands
			}
			if sh.work > maxWork {
				return append(commands, unreadCommand(rbac.Location{Path: name, Line: line.Line}, dir))
			}
		}
		if !slices.ContainsFunc(commands, func(c command) bool { return !resolve(repo, c).resolved }) {
			return commands
		}
		if i == 0 {
			first = commands
		}
	}
	return first
}

func resolve(repo *repository, c command) *run {
	r := &run{role: withRootName(c.role), at: c.at, class: repo.release.Classify(c.at.Path), tags: c.tags, old: c.old}
	dir, known := inRepository(c.dir, ".")
	if !known {
		dir = path.Dir(c.at.Path)
	}
	r.modules = []string{repo.moduleOf(dir)}
	r.resolved = isKnown(c.role) && c.role != "" && len(c.paths) > 0
	for _, text := range c.paths {
		if !r.addPath(repo, c.dir, dir, text) {
			r.resolved = false
		}
	}
	r.resolved = r.resolved && len(r.patterns) > 0
	if c.outputDir != "" {
		r.output, _ = inRepository(c.dir, path.Join(c.outputDir, c.fileName))
		r.output = withRootName(r.output)
	}
	return r
}

// addPath reports whether it could tell which packages text stands for.
func (r *run) addPath(repo *repository, workDir, dir, text string) bool {
	parts := strings.Split(text, goListSign)
	name, recursive := strings.CutSuffix(parts[0], "...")
	p := pattern{recursive: recursive}
	known := isKnown(text)
	switch first, _, _ := strings.Cut(name, "/"); {
	case !known:
	case strings.Contains(strings.Trim(first, "."), "."):
		p.dir, known = repo.folderOf(path.Clean(name), dir)
		if !known {
			reason := "the command also reads markers from " + withRootName(parts[0]) + ", outside the repository"
			r.gaps = append(r.gaps, rbac.Gap{At: r.at, Content: parts[0], Reason: reason})
			return true
		}
		p.module = repo.moduleOf(p.dir)
	default:
		p.dir, known = inRepository(workDir, name)
	}
	if !known || !repo.has(p.dir) {
		return false
	}
	if isGo(p.dir) {
		p.dir = path.Dir(p.dir)
	}
	if len(parts) > 1 {
		p.module = repo.moduleOf(p.dir)
		p.without = parts[2:]
	}
	r.patterns = append(r.patterns, p)
	r.modules = append(r.modules, repo.moduleOf(p.dir))
	return true
}

func (r *run) duplicates(other *run) bool {
	samePattern := func(a, b pattern) bool {
		return a.dir == b.dir && a.recursive == b.recursive && slices.Equal(a.without, b.without)
	}
	return r.role == other.role && r.output == other.output && r.resolved == other.resolved &&
		slices.Equal(r.tags, other.tags) && slices.Equal(r.modules, other.modules) &&
		slices.EqualFunc(r.patterns, other.patterns, samePattern)
}

// assignName names the run FILE:ROLE. If an earlier run has that name, it adds the output file, and then a number.
func (r *run) assignName(earlier []*run) {
	taken := func(other *run) bool { return other.resolved && other.name == r.name }
	r.name = r.at.Path + ":" + r.role
	if slices.ContainsFunc(earlier, taken) {
		r.name += ":" + r.output
	}
	if slices.ContainsFunc(earlier, taken) {
		number := 1
		for _, other := range earlier {
			if strings.HasPrefix(other.name, r.name) {
				number++
			}
		}
		r.name += fmt.Sprint("#", number)
	}
}

func (r *run) reads(p *goPackage) bool {
	return slices.ContainsFunc(r.patterns, func(pat pattern) bool { return pat.matches(p) })
}

func (r *run) roleOf(m marker) rbac.Ref {
	ref := rbac.Ref{Kind: rbac.KindClusterRole, Namespace: m.namespace, Name: cmp.Or(m.roleName, r.role)}
	if m.namespace != "" {
		ref.Kind = rbac.KindRole
	}
	return ref
}

func (pat pattern) matches(p *goPackage) bool {
	if slices.ContainsFunc(pat.without, func(text string) bool { return strings.Contains("/"+p.dir, text) }) {
		return false
	}
	if !pat.recursive || p.dir == pat.dir {
		return p.dir == pat.dir
	}
	if !tree.Within(p.dir, pat.dir) || pat.module != "" && pat.module != p.module {
		return false
	}
	// A nested module is searched from its own root, wherever that lies.
	for dir := p.dir; dir != pat.dir && dir != p.module; dir = path.Dir(dir) {
		if name := path.Base(dir); name == "testdata" || name[0] == '_' || name[0] == '.' {
			return false
		}
	}
	return true
}
