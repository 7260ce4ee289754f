package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each reader looks for the key kind before it parses a document, and none may be stricter than YAML.
func TestEveryReaderTakesAKindInAnySpelling(t *testing.T) {
	t.Parallel()
	objects := func(name string) string {
		return clusterRole(name, "list "+name) + boundTo(name, "sweeper") + "---\napiVersion: batch/v1\nkind: Job\n" +
			"metadata: {name: " + name + "-job, namespace: ops}\nspec: {template: {spec: {serviceAccountName: sweeper}}}\n"
	}
	files := rbacYAML + objects("plain") + sifterChart("sifter", "1.0.0", "pods") +
		"-- sifter/templates/optional.yaml --\n{{ if .Values.sweep }}\n" + objects("optional") + "{{ end }}\n" +
		"-- sifter/templates/always.yaml --\n" + objects("always") +
		"-- overlay/kustomization.yaml --\nnamePrefix: my-\nresources: [all.yaml]\n-- overlay/all.yaml --\n" + objects("built") +
		application("argo", "source: {repoURL: 'https://git.mill.test/app', path: sifter}") + `-- apps/flux.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: wide, namespace: mill}
data: {values.yaml: 'more: [events]'}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: flux, namespace: mill}
spec:
  chart: {spec: {chart: ./sifter, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: ConfigMap, name: wide}]
-- listed/all.yaml --
apiVersion: v1
items:
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: listed}, rules: [{nonResourceURLs: [/a], verbs: [get]}]}
kind: List
-- broken/csv.yaml --
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
spec: {verbs: [
-- bundle/csv.yaml --
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
spec: {install: {spec: {clusterPermissions: [{serviceAccountName: bundled, rules: [{apiGroups: [''], resources: [nodes], verbs: [list]}]}]}}}
`
	read := func(t *testing.T, files string) (rows []string) {
		w := synced(t, files)
		for _, query := range []string{
			"SELECT install, subject, role, resource FROM install_access", "SELECT workload, installed_workload FROM workloads",
			"SELECT setting FROM options", "SELECT path FROM gaps",
		} {
			rows = append(rows, w.rows(query+" ORDER BY 1")...)
		}
		return rows
	}
	want := read(t, files)
	contains(t, strings.Join(want, "\n"), "flux-sifter|events", "argo", "my-built", "bundled", "my-built-job", "sweep=true", "broken/csv.yaml")
	for i, spelling := range []string{
		`"kind": '$1' # why`, "kind : $1", "kind:\t$1", "kind: &k $1", "kind: !!str $1", "kind:\n  $1", "kind: # why\n  $1",
		"kind: >-\n  $1", "? kind\n: $1",
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(want, read(t, regexp.MustCompile(`(?m)^kind: (\w+)$`).ReplaceAllString(files, spelling))); diff != "" {
				t.Errorf("%q (-plain +spelt):\n%s", spelling, diff)
			}
		})
	}
}
