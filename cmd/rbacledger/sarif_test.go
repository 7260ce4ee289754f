package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type sarifPlace struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI, URIBaseID string }
		Region           struct{ StartLine int }
	}
}

type sarifResult struct {
	RuleID, Level, BaselineState string
	RuleIndex                    int
	Message                      struct{ Text string }
	Locations                    []sarifPlace
	PartialFingerprints          map[string]string
	Suppressions                 []struct{ Kind, Justification string }
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID   string
				Help struct{ Text string }
			}
		}
	}
	Invocations []struct {
		ToolExecutionNotifications []struct{ Locations []sarifPlace }
	}
	Results []sarifResult
}

// readSARIF checks what every log must hold. With RBACLEDGER_SARIF_SCHEMA naming a copy of the official schema, it validates too.
func readSARIF(t *testing.T, text string) (sarifRun, map[string]sarifResult) {
	t.Helper()
	if path := os.Getenv("RBACLEDGER_SARIF_SCHEMA"); path != "" {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		schema, err := compiler.Compile(path)
		must(t, err)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		must(t, err)
		must(t, schema.Validate(document))
	}
	var log struct {
		Version string
		Runs    []sarifRun
	}
	must(t, json.Unmarshal([]byte(text), &log))
	if log.Version != "2.1.0" || len(log.Runs) != 1 || strings.Contains(text, ": null") {
		t.Fatalf("not one run of SARIF 2.1.0:\n%s", text)
	}
	run, byRule := log.Runs[0], map[string]sarifResult{}
	for _, r := range run.Results {
		rule := run.Tool.Driver.Rules[r.RuleIndex]
		if rule.ID != r.RuleID || rule.Help.Text == "" || r.Message.Text == "" || len(r.Locations) != 1 || len(r.PartialFingerprints) != 2 {
			t.Errorf("incomplete result %+v of rule %+v", r, rule)
		}
		byRule[r.RuleID] = r
	}
	return run, byRule
}

func TestSARIF(t *testing.T) {
	w := synced(t, "-- none.txt --\n", agentWith("list secrets"),
		"-- my rbac/a#b.yaml --\n# moved\n"+clusterRole("renamed", "create pods", "list secrets")+boundTo("renamed", "agent")+
			"-- broken.yaml --\n"+clusterRole("other")+"- [\n")
	w.configure("accept: [{rule: pods-create, reason: It runs jobs.}]\n")
	if _, results := readSARIF(t, w.ok("diff", "app@v1.0.0", "--format", "sarif")); len(results) > 0 {
		t.Errorf("an empty release has results: %+v", results)
	}
	_, before := readSARIF(t, w.ok("diff", "app@v2.0.0", "--format", "sarif"))
	run, after := readSARIF(t, w.ok("diff", "app", "--format", "sarif"))

	was, secrets, pods := before["secrets-list"], after["secrets-list"], after["pods-create"]
	if was.BaselineState != "new" || secrets.BaselineState != "unchanged" || secrets.Level != "error" || len(secrets.Suppressions) > 0 {
		t.Errorf("secrets-list went from %+v to %+v", was, secrets)
	}
	for key, fingerprint := range secrets.PartialFingerprints {
		if fingerprint != was.PartialFingerprints[key] || fingerprint == pods.PartialFingerprints[key] {
			t.Errorf("fingerprints: before %v, after %v, of another rule %v", was.PartialFingerprints, fingerprint, pods.PartialFingerprints)
		}
	}
	if at := secrets.Locations[0].PhysicalLocation; at.ArtifactLocation.URI != "my%20rbac/a%23b.yaml" || at.Region.StartLine != 11 {
		t.Errorf("secrets-list is at %+v", at)
	}
	if pods.BaselineState != "new" || len(pods.Suppressions) != 1 || pods.Suppressions[0].Justification != "It runs jobs." {
		t.Errorf("the accepted finding is %+v", pods)
	}
	if gaps := run.Invocations[0].ToolExecutionNotifications; len(gaps) != 1 || gaps[0].Locations[0].PhysicalLocation.ArtifactLocation.URI != "broken.yaml" {
		t.Errorf("the notifications are %+v", gaps)
	}
}

func TestSARIFForGitHub(t *testing.T) {
	t.Parallel()
	rbac := clusterRole("reader", "create pods", "list secrets") + boundTo("reader", "agent") + clusterRole("spare", "list secrets")
	w := synced(t, "-- a.yaml --\n"+rbac, "-- deploy/b.yaml --\n# moved\n"+rbac)
	w.configure("accept: [{rule: pods-create, reason: It runs jobs.}]\n")
	_, before := readSARIF(t, w.ok("diff", "app@v1.0.0", "--format", "github"))
	text := w.ok("diff", "app", "--format", "github")
	_, after := readSARIF(t, text)
	if len(after) != 2 {
		t.Errorf("want one result of each severity, and none that is accepted: %+v", after)
	}
	for _, id := range []string{"secrets-list/critical", "secrets-list/high"} {
		const key = "primaryLocationLineHash"
		if hash := after[id].PartialFingerprints[key]; hash == "" || hash != before[id].PartialFingerprints[key] {
			t.Errorf("%s went from %+v to %+v", id, before[id], after[id])
		}
	}
	contains(t, text, `"security-severity": "9.5"`, `"security-severity": "8.0"`)
}
