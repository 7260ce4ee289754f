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
