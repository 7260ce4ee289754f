package main

import (
	"strings"
	"testing"
)

const publishedPage = `# Permissions

## manager

| API Group | Resource | Verbs | Description |
|---|---|---|---|
| "" (core) | pods, nodes | get, list | |
| "" (core) | secrets | get | |
| batch | =1+1 | get | |

| Non-Resource URLs | Verbs |
|---|---|
| /healthz | get |
`

func TestVerifyDocFormats(t *testing.T) {
	w := synced(t, describedRole)
	page := w.savePage(publishedPage)
	for format, want := range map[string]string{
		"table":    "restricted differently",
		"markdown": "| 9 | documented but not granted | manager | =1+1.batch |  | get |",
		"json":     `{"line": 7, "difference": "granted but not documented", "role": "manager", "resource": "deployments.apps", "resource_name": null,`,
		"csv": `line,difference,role,resource,resource_name,verbs,detail,source,installed_role
7,granted but not documented,manager,deployments.apps,,patch,,config/role.yaml:8,manager
8,restricted differently,manager,secrets,,get,page: any name; release: tls,config/role.yaml:7,manager
9,documented but not granted,manager,'=1+1.batch,,get,,,manager
`,
	} {
		got := w.exits(exitGate, "verify-doc", page, "app", "--format", format)
		contains(t, got.stdout, want)
		contains(t, got.stderr, "held against ClusterRole manager")
	}
}

func TestVerifyDocErrors(t *testing.T) {
	w := synced(t, describedRole)
	contains(t, w.exits(exitFailed, "verify-doc", w.savePage("# Permissions\n\nA few.\n"), "app").stderr, "page.md: found no permissions")
	contains(t, w.exits(exitFailed, "verify-doc", w.savePage("\n"+strings.Repeat("a", 1<<17)), "app").stderr, "page.md:2: the line is over")
	contains(t, w.exits(exitFailed, "verify-doc", "absent.md", "app").stderr, "absent.md")
	page := w.savePage(publishedPage)
	contains(t, w.exits(exitUsage, "verify-doc", page, "app", "--role", "manger").stderr, `did you mean "manager"`)
	contains(t, w.exits(exitUsage, "verify-doc", page, "app", "--section", "agent").stderr, "unknown section")
	contains(t, w.exits(exitUsage, "verify-doc", page, "app", "--role", "manager", "--all-roles").stderr, "cannot go with")
}

func TestGeneratedPagesGoStale(t *testing.T) {
	base := describedRole + boundTo("manager", "operator")
	w := synced(t, base,
		strings.Replace(base, "[patch]", "[patch, delete]", 1),
		strings.Replace(base, " resourceNames: [tls],", "", 1),
		base+clusterRole("newcomer", "list secrets"),
		base+boundTo("cluster-admin", "installer"))
	for _, style := range pageStyles {
		page := w.savePage(w.ok("page", "app", "v1.0.0", "--style", style))
		contains(t, w.exits(exitGate, "verify-doc", page, "app", "v2.0.0").stdout, "granted but not documented", "deployments.apps", "delete")
		contains(t, w.exits(exitGate, "verify-doc", page, "app", "v3.0.0").stdout, "restricted differently", "secrets")
		contains(t, w.exits(exitGate, "verify-doc", page, "app", "v4.0.0").stdout, "newcomer")
		if style == "purpose" {
			contains(t, w.exits(exitGate, "verify-doc", page, "app", "v5.0.0").stdout, "cluster-admin", "held by ServiceAccount installer")
		}
	}
}
