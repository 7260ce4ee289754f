package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

var (
	releaseLine   = regexp.MustCompile(`(?m)^release: (\S+) (\S+) (\S+)$`)
	answerLines   = regexp.MustCompile(`(?m)^query: (.*)\nright: ?(.*)$`)
	submoduleLine = regexp.MustCompile(`path = (\S+)`)
)

// Each file under testdata/answers is a small history. It starts with what it shows, then "release: FOLDER TAG DATE" for
// each commit ("-" for no tag), then pairs of "query:" and "right:", with colons between columns and spaces between rows.
func TestAnswers(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/answers/*.txtar")
	must(t, err)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			must(t, err)
			w := newWorkspace(t)
			r := w.repo("app")
			for _, release := range releaseLine.FindAllStringSubmatch(string(archive.Comment), -1) {
				r.commitFolder(archive, release[1], release[2], release[3])
			}
			w.ok("sync")
			answers := answerLines.FindAllStringSubmatch(string(archive.Comment), -1)
			if len(answers) == 0 {
				t.Fatal("the file asks nothing")
			}
			for _, answer := range answers {
				if got := strings.ReplaceAll(strings.Join(w.rows(answer[1]), " "), "|", ":"); got != answer[2] {
					t.Errorf("%s\nwant: %s\ngot:  %s", answer[1], answer[2], got)
				}
			}
		})
	}
}

// commitFolder commits one folder of an archive as the whole tree, with the submodules that it lists.
func (r *repo) commitFolder(archive *txtar.Archive, folder, tag, date string) {
	r.t.Helper()
	var tree txtar.Archive
	var modules string
	for _, f := range archive.Files {
		if name, inside := strings.CutPrefix(f.Name, folder+"/"); inside {
			tree.Files = append(tree.Files, txtar.File{Name: name, Data: f.Data})
			if name == ".gitmodules" {
				modules = string(f.Data)
			}
		}
	}
	var err error
	r.clock, err = time.Parse(time.DateOnly, date)
	must(r.t, err)
	r.write(string(txtar.Format(&tree)))
	r.git("read-tree", "--empty")
	r.git("add", "--all", "--force")
	for _, module := range submoduleLine.FindAllStringSubmatch(modules, -1) {
		r.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+","+module[1])
	}
	r.git("commit", "-q", "--allow-empty", "-m", folder)
	if tag != "-" {
		r.git("tag", tag)
	}
}
