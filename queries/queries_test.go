package queries

import (
	"strings"
	"testing"
)

const sample = `-- A summary.
--
-- More.
--
-- :component (required)
-- :tag
-- :deep_scan (switch, needs tag) look closer
-- :since compare with this
-- sections: component, tag
SELECT ':tag' FROM releases
WHERE component = :component
  AND latest -- unless :tag
  AND tag = :tag
  AND deep -- if :deep_scan
;
-- with :since
SELECT :since;
`

func TestSQL(t *testing.T) {
	report, err := parse("sample", strings.ReplaceAll(sample, "\n", "\r\n"))
	must(t, err)
	const start = "SELECT ':tag' FROM releases\nWHERE component = "
	for want, args := range map[string]Arguments{
		start + "'a'\n  AND latest\n;\n":                                                        {"component": "a", "role": ""},
		start + "'it''s :tag'\n  AND tag = '-- if :x'\n  AND deep\n;\n":                         {"component": "it's :tag", "tag": "-- if :x", "deep_scan": "true"},
		"SELECT CAST(x'0a2e71' AS TEXT);\n":                                                     {"component": "a", "since": "\n.q"},
		"report sample needs --component":                                                       {},
		"--deep-scan needs --tag":                                                               {"component": "a", "deep_scan": "true"},
		"report sample does not take --role; it takes --component, --tag, --deep-scan, --since": {"role": "a"},
	} {
		got, err := report.SQL(args)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%v:\n got %q\nwant %q", args, got, want)
		}
	}
}

func TestWrongHeaders(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1":                                "the first line must be a comment",
		"-- A.\nSELECT :tga":                      "does not declare :tga",
		"-- A.\nSELECT 1 -- unless :tga":          "does not declare :tga",
		"-- A.\n-- :tag\nSELECT 1":                "does not use :tag",
		"-- A.\n-- :depth\nSELECT :depth":         "line 2: :depth has no help",
		"-- A.\n-- :tag (optional)\nSELECT :tag":  `line 2: unknown option "optional"`,
		"-- A.\n-- :Tag is the tag\nSELECT :Tag ": "line 2: a parameter is written",
	} {
		if _, err := parse("x", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// All reports share one set of flags, so a name is a switch everywhere or nowhere.
func TestParametersAgree(t *testing.T) {
	isSwitch := map[string]bool{}
	for _, report := range all(t) {
		for _, p := range report.Parameters {
			if was, seen := isSwitch[p.Name]; seen && was != p.Switch {
				t.Errorf("%s disagrees with another report on whether :%s is a switch", report.Name, p.Name)
			}
			isSwitch[p.Name] = p.Switch
		}
	}
}

func all(t *testing.T) []Report {
	t.Helper()
	reports, err := All()
	must(t, err)
	return reports
}

// least returns the arguments that a report cannot do without, and those of names that it takes. Each is its own value.
func least(report Report, names ...string) Arguments {
	args := Arguments{}
	for _, name := range names {
		if report.Takes(name) {
			args[name] = name
		}
	}
	for _, p := range report.Parameters {
		if p.Required {
			args[p.Name] = p.Name
		}
	}
	return args
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
