package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const twoComponents = "components: [{name: one, repo: a}, {name: two, repo: b}]\n"

func TestNightlyErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"schedule: 0 0 30 2 *":                                                  `2: schedule "0 0 30 2 *": it can never fire`,
		"schedule: '@daily'\ntimezone: Mars/Base":                               `3: unknown time zone "Mars/Base"`,
		"notify: {format: slack}":                                               "2: notify needs url_env",
		"notify:\n  url_env: https://hooks.example/SECRET":                      "3: notify needs url_env",
		"notify:\n  url_env: HOOK\n  format: slak":                              `4: unknown format "slak"; did you mean "slack"?`,
		"notify:\n  url_env: HOOK\n  retries: -1":                               "4: retries cannot be negative",
		"notify:\n  url_env: HOOK\n  timeout: soon":                             "4: timeout must be a duration",
		"publish:\n  diffs: {format: json}":                                     "3: diffs needs a dir",
		"publish:\n  reports:\n  - name: overview":                              "4: a published report needs a name and a file",
		"publish:\n  reports:\n  - {name: a, file: a, component: on}":           `4: unknown component "on"`,
		"publish:\n  reports:\n  - {name: a, file: a, flags: history}":          "4: flags must be a mapping",
		"publish:\n  reports: [{name: a, file: out}]\n  database: ./out":        "is already published on line 3",
		"publish:\n  pages:\n  - file: page.md":                                 "4: name a component, or put {component}",
		"publish:\n  pages:\n  - {file: a, component: one, style: tabel}":       `4: unknown style "tabel"`,
		"publish:\n  pages:\n  - file: a\n    component: one\n    profile: lax": "6: a profile needs style: purpose",
	} {
		_, err := Parse("c.yaml", []byte(twoComponents+text))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestNightlyDefaults(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "c.yaml")
	file, err := Parse(path, []byte(twoComponents+`notify: {url_env: HOOK}
publish:
  reports: [{name: overview, file: all.csv}]
  diffs: {dir: diffs}
  pages: [{file: "{component}.md"}]
`))
	if err != nil {
		t.Fatal(err)
	}
	want := Nightly{Notify: &Notify{URLEnv: "HOOK", Format: "json", Retries: new(2)}, Publish: Publish{
		Reports: []Report{{Name: "overview", File: filepath.Join(dir, "all.csv"), Format: "csv", Where: path + ":4"}},
		Diffs:   &Diffs{Dir: filepath.Join(dir, "diffs"), Format: "markdown", Extension: ".md"},
		Pages:   []Page{{File: filepath.Join(dir, "one.md"), Component: "one", Style: "roles"}, {File: filepath.Join(dir, "two.md"), Component: "two", Style: "roles"}},
	}}
	if diff := cmp.Diff(want, file.Nightly); diff != "" {
		t.Error(diff)
	}
}
