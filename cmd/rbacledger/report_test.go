package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/queries"
)

func TestReports(t *testing.T) {
	w := reportedHistory(t)
	all, err := queries.All()
	must(t, err)
	for name, test := range map[string]func(*testing.T, *workspace, []queries.Report){
		"rows": testReportRows, "sqlite3": testReportsInSQLite3, "output": testReportOutput, "usage": testReportUsage,
	} {
		t.Run(name, func(t *testing.T) { test(t, &workspace{t: t, dir: w.dir, config: w.config, db: w.db}, all) })
	}
}

func testReportRows(t *testing.T, w *workspace, _ []queries.Report) {
	for _, block := range reportedRows {
		lines := strings.Split(block, "\n")
		got := w.reported(lines[1], strings.Fields(lines[0])...)
		if !slices.Equal(got, lines[2:]) {
			t.Errorf("got:\n%s\n%s\n%s\n\nwant:\n%s", lines[0], lines[1], strings.Join(got, "\n"), block)
		}
	}
	if rules := w.reported("rule", "findings", "--component", "gone", "--implied"); !slices.Contains(rules, "secrets-list") {
		t.Errorf("--implied gave only %v", rules)
	}
	if rules := w.reported("severity", "risk-rules"); len(rules) != len(w.rows("SELECT 1 FROM risk_rules")) || rules[0] != "critical" {
		t.Errorf("risk-rules gave %v", rules)
	}
}

func testReportsInSQLite3(t *testing.T, w *workspace, all []queries.Report) {
	tool(t, "sqlite3")
	for _, view := range w.rows("SELECT name FROM sqlite_schema WHERE type = 'view'") {
		// The order of a view's rows is the planner's choice.
		columns := w.rows("SELECT name FROM pragma_table_info('" + view + "')")
		query := fmt.Sprintf(`SELECT * FROM %s ORDER BY "%s"`, view, strings.Join(columns, `", "`))
		w.agreesWithSQLite3(query, "query", query)
	}
	lines := map[string]bool{}
	for _, block := range reportedRows {
		line, _, _ := strings.Cut(block, "\n")
		lines[line] = true
	}
	for _, report := range all {
		line := report.Name
		for _, p := range report.Parameters {
			if p.Required {
				line += " --" + p.Flag() + " " + cmp.Or(map[string]string{"component": "app", "verb": "get"}[p.Name], "pods")
			}
		}
		lines[line] = true
	}
	for line := range lines {
		args := append([]string{"report"}, strings.Fields(line)...)
		w.agreesWithSQLite3(w.ok(append(args, "--sql")...), args...)
	}
}

func testReportOutput(t *testing.T, w *workspace, all []queries.Report) {
	if got := w.reported("report"); len(got) != len(all) || !slices.Contains(got, "wide-roles") {
		t.Errorf("the list is %v", got)
	}
	contains(t, w.ok("report", "trend"), "app\ntag ", " +1 ", "\npermissions  ▄▄▅█  5 to 11\n")
	contains(t, w.ok("report", "roles", "--format", "markdown"), "| app | v2.0.0 | boss | ClusterRole | wide |", "| manager.yaml:3 |")
	if got := w.exits(0, "report", "gaps", "--component", "gone"); got.stdout != "" || got.stderr != "No rows.\n" {
		t.Errorf("an empty report gave %+v", got)
	}
	contains(t, newWorkspace(t).ok("report", "roles", "--component", "any", "--sql"), "r.component = 'any'")
}

func testReportUsage(t *testing.T, w *workspace, _ []queries.Report) {
	for line, message := range map[string]string{
		"trends":                                       `did you mean "trend"?`,
		"roles --format jsn":                           `did you mean "json"?`,
		"roles --format sarif":                         `unknown format "sarif"`,
		"roles --component ap":                         `did you mean "app"?`,
		"status --component ap --sql":                  `did you mean "app"?`,
		"roles --component app --tag 1.1.0":            `did you mean "v1.1.0"?`,
		"roles --tag v1.1.9":                           `did you mean "v1.1.0"?`,
		"roles --role bos":                             `did you mean "boss"?`,
		"roles --component app --role root":            `unknown role "root"`,
		"roles --tag v1.2.0 --role boss":               `unknown role "boss"`,
		"gains --component app --since v1.1.9":         `did you mean "v1.1.0"?`,
		"gains --since v1.0.0":                         "--since needs --component",
		"permission-history":                           "needs --component",
		"overview --role boss":                         "does not take --role; it takes --component",
		"roles --component=":                           "--component is empty",
		"--component app":                              "name a report",
		"changes --component app --history --tag v1.0": "exclude each other",
	} {
		got := w.exits(exitUsage, append([]string{"report"}, strings.Fields(line)...)...)
		contains(t, got.stderr, message)
		if got.stdout != "" {
			t.Errorf("report %s printed %q", line, got.stdout)
		}
	}
	contains(t, w.exits(exitFailed, "report", "roles", "--component", "empty").stderr, `"empty" has no release`)
	contains(t, newWorkspace(t).exits(exitFailed, "report", "roles").stderr, "rbacledger sync")
}

func TestHostileNamesStayTextInReports(t *testing.T) {
	const name = "=1+1 <b>|'); DROP VIEW roles; --\n.quit\x1b[2J\u202e"
	quoted, err := json.Marshal(name)
	must(t, err)
	w := synced(t, "-- role.yaml --\n"+clusterRole(string(quoted), "get pods")+clusterRole(`"o'clock"`, "get nodes"))
	for format, want := range map[string]string{
		"table":    `=1+1 <b>|'); DROP VIEW roles; --\n.quit\x1b[2J\u202e `,
		"markdown": `| =1+1 \<b\>\|'); DROP VIEW roles; -- .quit\\x1b\[2J\\u202e |`,
		"csv":      `,'=1+1 <b>|'); DROP VIEW roles; --\n.quit\x1b[2J\u202e,`,
		"json":     `"=1+1 \u003cb\u003e|'); DROP VIEW roles; --\n.quit\u001b[2J\u202e"`,
	} {
		got := w.ok("report", "roles", "--format", format)
		contains(t, got, want)
		if strings.ContainsAny(got, "\x1b\u202e") {
			t.Errorf("%s can steer a terminal: %q", format, got)
		}
	}
	for _, role := range []string{name, "o'clock"} {
		if got := w.reported("role", "roles", "--role", role); !slices.Equal(got, []string{role}) {
			t.Errorf("--role %q gave %q", role, got)
		}
		w.agreesWithSQLite3(w.ok("report", "roles", "--role", role, "--sql"), "report", "roles", "--role", role)
	}
}

// reported runs a report and returns some of its columns, which are joined by "|" as in rows.
func (w *workspace) reported(columns string, args ...string) []string {
	w.t.Helper()
	var lines []string
	for _, object := range w.objects(w.ok(append([]string{"report", "--format", "json"}, args...)...)) {
		var cells []string
		for column := range strings.SplitSeq(columns, "|") {
			value, ok := object[column]
			if !ok {
				w.t.Fatalf("report %v has no column %s", args, column)
			}
			cells = append(cells, fmt.Sprint(cmp.Or(value, "-")))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

// agreesWithSQLite3 holds the rows of a command against those that the sqlite3 program gives for a query.
func (w *workspace) agreesWithSQLite3(query string, args ...string) {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), tool(w.t, "sqlite3"), "-init", os.DevNull, "-bail", "-readonly", "-json", w.db)
	cmd.Stdin = strings.NewReader(query)
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("sqlite3: %v: %s\n%s", err, output, query)
	}
	if diff := gocmp.Diff(w.objects(cmp.Or(string(output), "[]")), w.objects(w.ok(append(args, "--format", "json")...))); diff != "" {
		w.t.Errorf("%v (-sqlite3 +rbacledger):\n%s", args, diff)
	}
}

func (w *workspace) objects(text string) (objects []map[string]any) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(text), &objects))
	return objects
}
