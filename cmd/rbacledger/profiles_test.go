package main

import (
	"os"
	"path/filepath"
	"testing"
)

// millChart may list secrets if it has that rule, unless its values turn that off.
func millChart(version string, readsSecrets bool) string {
	role := clusterRole("{{ .Release.Name }}-reader", "get {{.Values.resource}}", "get configmaps")
	if readsSecrets {
		role += "{{- if .Values.secrets.read }}\n- {apiGroups: [''], resources: [secrets], verbs: [list]}\n{{- end }}\n"
	}
	return "-- mill/Chart.yaml --\n{apiVersion: v2, name: mill, version: " + version + "}\n" +
		"-- mill/values.yaml --\n{resource: pods, secrets: {read: true}}\n" +
		"-- mill/templates/rbac.yaml --\n" + role + boundTo("{{.Release.Name}}-reader", "miller")
}

func (w *workspace) file(name, text string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestAProfileWithFilesOfValues(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0", millChart("1.0.0", false))
	r.release("v2.0.0", millChart("2.0.0", true))
	w.file("base.yaml", "{resource: nodes, secrets: {read: true}}")
	w.file("prod.yaml", "resource: services\nsecrets: {read: no}\n")
	w.configure("    profiles: [{name: prod, release: flour, values_files: [base.yaml, prod.yaml], values: {resource: events}}]\n")
	w.ok("sync")
	const granted = "SELECT role, resource FROM install_access WHERE tag = 'v2.0.0' AND install = 'mill@prod'" +
		" AND resource != 'configmaps' ORDER BY 2"
	w.expect(granted, "flour-reader|events")
	w.expect("SELECT count(*) FROM roles WHERE tag = 'v2.0.0'", "1")
	w.exits(exitGate, "diff", "app", "v1.0.0", "v2.0.0", "--fail-on", "high")
	contains(t, w.ok("diff", "app", "v1.0.0", "v2.0.0", "--profile", "prod", "--fail-on", "high"), "no change")

	w.file("prod.yaml", "# nothing\n")
	w.ok("sync")
	w.expect(granted, "flour-reader|events", "flour-reader|secrets")
	w.exits(exitGate, "diff", "app", "v1.0.0", "v2.0.0", "--profile", "prod", "--fail-on", "high")
}

func TestMistakesInAProfile(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.repo("app")
	w.file("list.yaml", "# values\n- a\n")
	w.file("tabs.yaml", "a:\n\tb: 1\n")
	for key, want := range map[string]string{
		"values_files: [absent.yaml]": "absent.yaml cannot be read",
		"values_files: [list.yaml]":   "list.yaml:2: values must be a mapping",
		"values_files: [tabs.yaml]":   "tabs.yaml:2: YAML cannot be indented with tabs",
		"release: Flour":              `the release name "Flour" must be`,
		"kube_version: new":           "kube_version must be a version",
	} {
		w.configure("    profiles:\n      - name: prod\n        " + key + "\n")
		contains(t, w.exits(exitUsage, "sync").stderr, "rbacledger.yaml:7: ", want)
	}
}
