package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"

	"github.com/rbacledger/rbacledger/pipeline"
)

var (
	fence          = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	commandInTable = regexp.MustCompile("\\? \\| `(rbacledger [^`]+)`")
	localLink      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	root, err := filepath.Abs(moduleRoot)
	must(t, err)
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		pages[path] = readFile(t, path)
	}
	return pages
}

// Each sh block runs in its own copy of the demo, whose repositories are local. A console block is for a reader's own
// repositories and is not run. Each sql block must find rows in the demo, and each yaml block must be a valid config.
func TestTheManualsExamplesRun(t *testing.T) {
	pages, demo := manualPages(t), filepath.Join(t.TempDir(), "demo")
	w := newWorkspace(t)
	w.ok("demo", "--dir", demo)
	must(t, os.RemoveAll(filepath.Join(demo, "site")))
	w.db = filepath.Join(demo, "rbacledger.db")
	ran := map[string]int{}
	for path, page := range pages {
		blocks := fence.FindAllStringSubmatch(page, -1)
		for _, command := range commandInTable.FindAllStringSubmatch(page, -1) {
			blocks = append(blocks, []string{"", "sh", command[1]})
		}
		for _, block := range blocks {
			switch ran[block[1]]++; block[1] {
			case "sql":
				if len(w.rows(block[2])) == 0 {
					t.Errorf("%s: no rows from\n%s", path, block[2])
				}
			case "yaml":
				must(t, os.WriteFile(w.config, []byte(block[2]), 0o644))
				if _, err := pipeline.LoadConfig(w.config); err != nil {
					t.Errorf("%s: %v in\n%s", path, err, block[2])
				}
			case "sh":
				t.Run(filepath.Base(path), func(t *testing.T) { runExample(t, demo, block[2]) })
			}
		}
	}
	if min(ran["sh"], ran["sql"], ran["yaml"]) < 5 {
		t.Errorf("too few examples were found: %v", ran)
	}
}

func runExample(t *testing.T, demo, script string) {
	dir := t.TempDir()
	if t.Chdir(dir); !strings.HasPrefix(script, "rbacledger init") {
		must(t, os.CopyFS(dir, os.DirFS(demo)))
	}
	for line := range strings.Lines(script) {
		args, err := shlex.Split(line)
		if must(t, err); len(args) == 0 || args[0] != "rbacledger" {
			t.Fatalf("%q is no rbacledger command; put it in a console block", line)
		}
		ctx, output := t.Context(), ""
		if at := slices.Index(args, ">"); at >= 0 {
			args, output = args[:at], args[at+1]
		}
		if args[1] == "schedule" {
			must(t, os.WriteFile("rbacledger.yaml", []byte(readFile(t, "rbacledger.yaml")+"\nschedule: '@yearly'\n"), 0o644))
			var stop context.CancelFunc
			ctx, stop = context.WithTimeout(ctx, time.Second)
			t.Cleanup(stop)
		}
		var stdout, stderr bytes.Buffer
		if code := execute(ctx, args[1:], &stdout, &stderr); code != 0 && (code != exitGate || !slices.Contains(args, "--fail-on")) {
			t.Errorf("%s exits %d: %s", line, code, &stderr)
		}
		if output != "" {
			must(t, os.WriteFile(output, stdout.Bytes(), 0o644))
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(link[2], "-", "[ -]"))
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}
