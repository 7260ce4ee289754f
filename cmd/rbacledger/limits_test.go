package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestPastALimitComesAGapAndTheRestIsRead(t *testing.T) {
	t.Parallel()
	numbered := func(prefix string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprint(prefix, i)
		}
		return strings.Join(items, ",")
	}
	large := func(name string) string {
		return clusterRole(name, numbered("v", 45)+" "+numbered("r", 45)+" "+numbered("g", 45))
	}
	var manyBindings string
	for i := range 12 {
		manyBindings += boundTo("a", fmt.Sprint("account", i))
	}
	aliases := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, x, ", 10_000) + "]\n"
	for reason, files := range map[string]string{
		"permissions in its roles":     "-- z.yaml --\n" + large("a") + large("b") + large("c"),
		"permissions held by":          "-- z.yaml --\n" + large("a") + manyBindings,
		"roles, accounts, workloads":   "-- z.yaml --\n" + strings.Repeat(clusterRole("a"), 5001),
		"aggregated roles":             "-- z.yaml --\n" + strings.Repeat(clusterRole("a")+"aggregationRule: {clusterRoleSelectors: [{}]}\n", 201),
		"kustomization cannot be read": "-- z/kustomization.yaml --\nresources: [../config/rbac/role.yaml]\n" + aliases,
		"dependencies cannot be read":  "-- z/Chart.yaml --\nname: z\n" + aliases + "-- z/templates/r.yaml --\n" + clusterRole("kept", "get pods"),
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			w := synced(t, roleFile+clusterRole("kept", "get pods")+files)
			w.expect("SELECT count(*), sum(reason LIKE '%"+reason+"%' AND path LIKE 'z%') FROM gaps", "1|1")
			w.expect(allPermissions, "kept|get pods")
		})
	}
}

func TestBulkPushesNoRoleOut(t *testing.T) {
	t.Parallel()
	many := func(kind string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "---\napiVersion: %s\nmetadata: {name: n%d}\nspec: {template: {spec: {}}}\n", kind, i)
		}
		return text.String()
	}
	const deployment, account = "apps/v1\nkind: Deployment", "v1\nkind: ServiceAccount"
	grant := clusterRole("small", "list secrets") + boundTo("small", "operator")
	for name, files := range map[string]string{
		"workloads beside it": "-- z.yaml --\n" + many(deployment, 5001) + grant,
		"workloads before it": "-- a.yaml --\n" + many(deployment, 4999) + "-- z.yaml --\n" + grant,
		"accounts beside it":  "-- z.yaml --\n" + many(account, 5001) + grant,
		"roles before it":     "-- a.yaml --\n" + strings.Repeat(clusterRole("a"), 5000) + "-- z.yaml --\n" + grant,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := synced(t, manager("get pods"), manager("get pods")+files)
			contains(t, w.exits(exitGate, "diff", "app", "--fail-on", "high").stdout, "operator can list secrets")
			w.expect("SELECT count(*) FROM gaps WHERE reason LIKE '%over 5000 roles%'", "1")
		})
	}
}
