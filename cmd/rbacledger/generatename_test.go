package main

import (
	"strings"
	"testing"
)

func TestHooksWithOneGenerateNameRunTogether(t *testing.T) {
	t.Parallel()
	const job = `---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: hook-
  namespace: ops
spec: {template: {spec: {serviceAccountName: migrator}}}
`
	hooks := func(more string) (files string) {
		for _, resource := range []string{"secrets", "nodes"} {
			files += "-- deploy/" + resource + ".yaml --\n" + clusterRole(resource, "list "+resource) +
				boundTo(resource, "migrator") + more
		}
		return files
	}
	w := synced(t, hooks(""), hooks(job))
	w.expect("SELECT workload, subject FROM workloads", "hook-{{random}}|migrator")
	w.expect("SELECT install, resource, count(*) FROM install_access GROUP BY 1, 2", "deploy|nodes|2", "deploy|secrets|2")
	for _, view := range []string{"changes", "access_changes", "binding_changes", "changed_installs"} {
		w.expect("SELECT * FROM " + view)
	}
}

func TestVariantsMayShareAGeneratedBinding(t *testing.T) {
	t.Parallel()
	variant := func(name string) string {
		return "-- deploy/" + name + ".yaml --\n" + clusterRole(name, "list "+name) +
			strings.Replace(boundTo(name, "app"), "name: "+name+"-app", "generateName: app-", 1)
	}
	w := synced(t, variant("nodes")+variant("pods"))
	w.expect("SELECT install, resource FROM install_access ORDER BY 1", "deploy/nodes.yaml|nodes", "deploy/pods.yaml|pods")
}
