// Package sarif writes the findings of a release as SARIF 2.1.0.
//
// Every finding is a result, since a code scanning service closes the alerts that a report leaves out;
// baselineState marks the new ones. An accepted finding is suppressed, an implied one is named in the result of its
// wildcard, and a gap is a notification.
package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

const (
	schemaURI      = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	informationURI = "https://github.com/rbacledger/rbacledger"
	fingerprintKey = "rbacledgerFinding/v1"
	// lineHashKey is the one fingerprint that GitHub reads. Left out, it is made from the text around the line.
	lineHashKey = "primaryLocationLineHash"
)

// Both are indexed by a finding's rank. The scores fall in the bands that GitHub shows as low to critical.
var (
	levels = []string{"note", "note", "warning", "error", "error"}
	scores = []string{"0.0", "2.0", "5.5", "8.0", "9.5"}
)

// Brackets would start a link in a message, and braces a placeholder.
var messageSyntax = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// Report is what a log is made from.
type Report struct {
	ToolVersion string
	// Findings are sorted worst first.
	Findings []diff.Finding
	Gaps     []diff.Gap
	// Compared is false for a baseline, whose results are neither new nor unchanged.
	Compared bool
	// ForGitHub leaves out accepted findings, since its code scanning ignores suppressions, and makes a rule of each
	// severity, since it shows one for all results of a rule.
	ForGitHub bool
}

// Write writes the log.
func (r Report) Write(w io.Writer) error {
	program := driver{Name: "rbacledger", Version: r.ToolVersion, InformationURI: informationURI, Rules: []rule{}}
	results := []result{}
	for _, f := range r.Findings {
		if r.ForGitHub && f.Accepted {
			continue
		}
		if r.ForGitHub {
			f.Rule += "/" + f.Severity
		}
		index := slices.IndexFunc(program.Rules, func(known rule) bool { return known.ID == f.Rule })
		if index < 0 {
			index = len(program.Rules)
			program.Rules = append(program.Rules, ruleOf(f))
		}
		results = append(results, r.resultOf(f, index))
	}
	ran := invocation{ExecutionSuccessful: true}
	for _, g := range r.Gaps {
		text := "Not read: "
		if g.IsNew {
			text = "Newly not read: "
		}
		ran.Notifications = append(ran.Notifications, notification{"warning", plain(text + g.Reason), locate(g.Place)})
	}
	return table.WriteJSON(w, log{schemaURI, "2.1.0", []run{{tool{program}, []invocation{ran}, results}}})
}

// ruleOf takes the rule's worst finding, since a service shows one severity for all results of a rule.
func ruleOf(f diff.Finding) rule {
	why := cmp.Or(f.Why, f.Rule)
	help := strings.TrimSpace(why + " " + f.Advice)
	tags := []string{"security", "rbac"}
	if f.CIS != "" {
		help += " (CIS Kubernetes Benchmark " + f.CIS + ")"
		tags = append(tags, "cis-"+f.CIS)
	}
	return rule{ID: f.Rule, ShortDescription: plain(f.Rule + ": " + why), FullDescription: plain(why),
		Help: plain(help), DefaultConfiguration: configuration{levels[f.Rank]},
		Properties: ruleProperties{tags, scores[f.Rank]}}
}

func (r Report) resultOf(f diff.Finding, ruleIndex int) result {
	found := result{RuleID: f.Rule, RuleIndex: ruleIndex, Level: levels[f.Rank], Message: plain(messageOf(f)),
		Locations: locate(f.Place), Suppressions: []suppression{},
		PartialFingerprints: map[string]string{fingerprintKey: fingerprint(f), lineHashKey: fingerprint(f) + ":1"},
		Properties: resultProperties{Severity: f.Severity, Role: f.Role, Subject: f.String(),
			InstalledRole: f.InstalledRole, InstalledSubject: f.Of(f.Account).String(), Installs: f.Installs.All(),
			Unreferenced: f.Unreferenced, Uncertain: f.Uncertain}}
	for _, implied := range f.Implied {
		found.Properties.Implies = append(found.Properties.Implies, implied.Rule)
	}
	if f.IsNew {
		found.BaselineState = "new"
	} else if r.Compared {
		found.BaselineState = "unchanged"
	}
	if f.Accepted {
		found.Suppressions = []suppression{{"external", "accepted", f.Reason}}
	}
	return found
}

func messageOf(f diff.Finding) string {
	text := f.Message
	if f.InWords != "" {
		text += ", in " + f.InWords
	}
	if f.Uncertain != "" {
		text += " (uncertain: " + f.Uncertain + ")"
	}
	return text
}

// fingerprint holds no path, line or role name, so it survives moves and renames. A built-in role has only its name.
func fingerprint(f diff.Finding) string {
	identity := []string{f.Rule, cmp.Or(f.RoleID, f.Role), f.Kind, f.Namespace, f.Name, f.Detail}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", identity)))
}

func locate(at diff.Place) []location {
	if at.Path == "" {
		return nil
	}
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: at.Path}).EscapedPath(), ":", "%3A")
	return []location{{physicalLocation{artifactLocation{uri, "%SRCROOT%"}, region{at.Line}}}}
}

func plain(text string) message { return message{messageSyntax.Replace(table.Terminal(text))} }
