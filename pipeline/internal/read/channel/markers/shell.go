package markers

import (
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// These signs pass through make and the shell as ordinary text, and no real command holds them.
const (
	// root stands for the folder that the repository would be checked out in, and rootName for its base name.
	root     = "/" + rootName
	rootName = "\x03"
	// unknown marks text that only running something would tell.
	unknown = "\x02"
	// goListSign follows a pattern that went through go list, and precedes each text that grep -v then removes.
	goListSign = "\x01"
)

// The limits on Makefiles and scripts. Past the first, a file is a gap; past the others, a value is unknown.
const (
	maxScriptSize = 4 << 20
	maxValue      = 64 << 10
	maxFolder     = 1024
	maxNesting    = 50
	maxWork       = 16 << 20
)

var (
	errScriptTooLarge = fmt.Errorf("the file is over the limit of %d MiB for generator commands", maxScriptSize>>20)
	shellAssignment   = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	shellKeywords     = []string{
		"if", "then", "else", "elif", "do", "{", "!", "export", "readonly", "local", "declare", "-r", "exec",
		"env", "time",
	}
)

// shell follows as much of a script as decides where a command runs and with which words. It runs nothing.
type shell struct {
	dir       string
	outer     []string
	variables map[string]string
	depth     int
	work      int
}

func newShell(dir string) *shell {
	return &shell{dir: path.Join(root, dir), variables: map[string]string{}}
}

func isKnown(text string) bool { return !strings.Contains(text, unknown) }

// withRootName spells out the sign for the repository's folder, in a name that a command derives from it.
func withRootName(text string) string { return strings.ReplaceAll(text, rootName, "<repository>") }

// unknownFrom returns an unknown value.
// If text mentions controller-gen, so does the value, which is how a v0.1 command is recognized.
func unknownFrom(text string) string {
	return unknown + generatorName.FindString(text[:min(len(text), 200)])
}

// logicalLines joins the lines that end in a backslash.
func logicalLines(text string) iter.Seq[textLine] {
	return func(yield func(textLine) bool) {
		var joined strings.Builder
		first, number := 1, 0
		for line := range strings.Lines(text) {
			number++
			line, continued := strings.CutSuffix(strings.TrimSuffix(line, "\n"), "\\")
			if continued || joined.Len() > 0 {
				joined.WriteString(line + " ")
				if continued {
					continue
				}
				line = joined.String()
				joined.Reset()
			}
			if !yield(textLine{first, line}) {
				return
			}
			first = number + 1
		}
		if joined.Len() > 0 {
			yield(textLine{first, joined.String()})
		}
	}
}

// commands follows one line and returns the generator calls in it.
func (s *shell) commands(line string, at rbac.Location) []command {
	var commands []command
	for words := range s.statements(line) {
		if len(commands) > maxRuns {
			break
		}
		words = s.follow(words)
		if len(words) == 0 || words[0] == "echo" || words[0] == "printf" {
			continue
		}
		if len(words) > 2 && (words[0] == "sh" || words[0] == "bash") && words[1] == "-c" && s.depth < maxNesting {
			sub := s.child()
			commands = append(commands, sub.commands(words[2], at)...)
			s.work = sub.work
		} else if c, found := parseCommand(words); found {
			c.at, c.dir = at, s.dir
			if len(words) > 2 && words[0] == "go" && words[1] == "-C" {
				c.dir = absolute(s.dir, words[2])
			}
			commands = append(commands, c)
		}
	}
	return commands
}

// follow applies assignments and changes of folder, and returns the words of any other command.
func (s *shell) follow(words []string) []string {
	for len(words) > 0 {
		if shellAssignment.MatchString(words[0]) {
			name, value, _ := strings.Cut(words[0], "=")
			s.variables[name] = value
		} else if !slices.Contains(shellKeywords, words[0]) {
			break
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	switch words[0] {
	case "(", "pushd":
		s.outer = append(s.outer, s.dir)
	case ")", "popd":
		if last := len(s.outer) - 1; last >= 0 {
			s.dir, s.outer = s.outer[last], s.outer[:last]
		}
	}
	target := operands(words)
	if (words[0] == "cd" || words[0] == "pushd") && len(target) > 0 {
		previous := s.dir
		s.dir = absolute(s.dir, target[0])
		if target[0] == "-" {
			s.dir = s.variable("OLDPWD")
		}
		s.variables["OLDPWD"] = previous
		if len(s.dir) > maxFolder {
			s.dir = unknown
		}
	}
	return words
}

// output returns what a command substitution prints, for the few commands that scripts find folders and packages with.
func (s *shell) output(line string) string {
	if s.depth >= maxNesting {
		return unknown
	}
	sub := s.child()
	printed := unknownFrom(line)
	defer func() { s.work = sub.work }()
	for words := range sub.statements(line) {
		words = sub.follow(words)
		if len(words) == 0 {
			continue
		}
		switch rest := operands(words); {
		case words[0] == "cd" || words[0] == "tr" || words[0] == "paste" || words[0] == "unset":
		case words[0] == "pwd":
			printed = sub.dir
		case words[0] == "dirname" && len(rest) == 1 && isKnown(rest[0]):
			printed = path.Dir(rest[0])
		case (words[0] == "realpath" || words[0] == "readlink") && len(rest) == 1:
			printed = absolute(sub.dir, rest[0])
		case words[0] == "git" && slices.Contains(words, "--show-toplevel"):
			printed = root
		case len(words) > 2 && words[0] == "go" && words[1] == "list" && len(rest) == len(words)-1:
			printed = strings.Join(rest[1:], goListSign+",") + goListSign
		case len(words) == 3 && words[0] == "grep" && words[1] == "-v" && strings.Contains(printed, goListSign) &&
			!strings.ContainsAny(words[2], `^[\|,`) && len(printed)*len(words[2]) < maxValue:
			printed = strings.ReplaceAll(printed, ",", goListSign+words[2]+",") + goListSign + words[2]
		default:
			return unknownFrom(line)
		}
	}
	return printed
}

func (s *shell) child() *shell {
	return &shell{dir: s.dir, variables: s.variables, depth: s.depth + 1, work: s.work}
}

func (s *shell) variable(name string) string {
	if name == "PWD" {
		return s.dir
	}
	if value, set := s.variables[name]; set {
		return value
	}
	return unknownFrom(name)
}

// operands returns a command's arguments without its flags.
func operands(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words[1:]), func(w string) bool { return len(w) > 1 && w[0] == '-' })
}
