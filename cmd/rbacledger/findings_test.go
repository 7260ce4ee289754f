package main

import (
	"testing"

	"golang.org/x/tools/txtar"
)

// releaseOf commits the folder v1 of an archive as the one release of a new workspace.
func releaseOf(t *testing.T, file string) *workspace {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	must(t, err)
	w := newWorkspace(t)
	w.repo("app").commitFolder(archive, "v1", "v1.0.0", "2026-01-01")
	return w
}

func TestNamespacedModeLacksWhatTheClusterModeHas(t *testing.T) {
	t.Parallel()
	w := releaseOf(t, "testdata/namespaced-mode.txtar")
	w.configure("    profiles: [{name: local, values: {clusterWide: false}}]\n")
	w.ok("sync")
	w.expect("SELECT detail, install FROM findings WHERE rule = 'likely-missing'",
		"namespaced casks.cellar.example|charts/cellar@local")
}

func TestAcceptingAGeneralRuleAcceptsWhatFoldsUnderIt(t *testing.T) {
	t.Parallel()
	w := releaseOf(t, "testdata/answers/rule-for-one-cloud.txtar")
	w.configure("accept: [{rule: configmaps-write, reason: It keeps its state there.}]\n")
	w.ok("sync")
	w.expect("SELECT rule, accepted FROM findings WHERE rule LIKE 'configmap%' ORDER BY 1",
		"configmap-aws-auth|1", "configmap-coredns|0", "configmaps-write|1")
}
