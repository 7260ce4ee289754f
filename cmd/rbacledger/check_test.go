package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkIn runs check with no config.
func checkIn(t *testing.T, code int, dir string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := execute(t.Context(), append([]string{"check", dir}, args...), &stdout, &stderr); got != code {
		t.Fatalf("check %s: exit code %d, want %d\n%s%s", strings.Join(args, " "), got, code, &stdout, &stderr)
	}
	return result{stdout.String(), stderr.String(), code}
}

func TestCheckSeesUncommittedWork(t *testing.T) {
	w := newWorkspace(t)
	r := w.repo("app")
	const same = "-- .gitignore --\nbuild/\n-- deep/er/keep.txt --\n"
	bundle := "-- install/v1.0.0/all.yaml --\n" + clusterRole("bundled", "get leases coordination.k8s.io")
	r.release("v1.0.0", same+bundle+agentWith("get pods")+"-- old.yaml --\n"+clusterRole("old", "get events"))
	if got := checkIn(t, 0, r.dir, "--fail-on", "info", "--fail-on-gaps").stdout; got != "app v1.0.0 → work tree: no change\n" {
		t.Errorf("a clean checkout gave:\n%s", got)
	}

	must(t, os.WriteFile(filepath.Join(w.dir, "outside.yaml"), []byte(clusterRole("outsider", "get nodes")), 0o644))
	r.write(same + bundle + agentWith("get pods,secrets") + "-- new.yaml --\n" + clusterRole("untracked", "list nodes") +
		"-- build/x.yaml --\n" + clusterRole("ignored", "watch nodes") + "-- link.yaml -> ../outside.yaml --\n")
	t.Chdir(filepath.Join(r.dir, "deep", "er"))
	t.Setenv("PATH", "")
	got := checkIn(t, exitGate, ".", "--fail-on", "high").stdout
	contains(t, got, "high secrets-get", "- ClusterRole old: removed", "+ ClusterRole untracked: added", "leads out of the repository")
	lacksAll(t, got, "ignored", "outsider", "bundled")
	_, results := readSARIF(t, checkIn(t, 0, ".", "--format", "sarif").stdout)
	if uri := results["secrets-get"].Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "rbac.yaml" {
		t.Errorf("the finding is in %q", uri)
	}
	if left, err := os.ReadDir("."); err != nil || len(left) != 1 {
		t.Errorf("check left %v, %v", left, err)
	}
}

func TestCheckChoosesItsBase(t *testing.T) {
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0", agentWith("get pods"))
	r.release("v1.1.0-rc.1", agentWith("get,list pods"))
	contains(t, checkIn(t, 0, r.dir).stdout, "v1.0.0 → work tree: 1 permission added")
	r.git("checkout", "-q", "-b", "next")
	r.release("v2.0.0", agentWith("get,list,watch pods"))
	r.git("checkout", "-q", "main")
	contains(t, checkIn(t, 0, r.dir).stdout, "v2.0.0 → work tree: 1 permission removed")
	for ref, want := range map[string]string{"next": "1 permission removed", "HEAD": "no change", "HEAD~": "1 permission added",
		"v2.0.0^~1": "1 permission added", r.git("rev-parse", "--short", "next"): "1 permission removed"} {
		contains(t, checkIn(t, 0, r.dir, "--against", ref).stdout, ref+" → work tree: "+want)
	}
	contains(t, checkIn(t, exitUsage, r.dir, "--against", "v9.0.0").stderr, "git fetch origin tag v9.0.0")
	contains(t, checkIn(t, exitUsage, r.dir, "--against", "HEAD~9").stderr, "no commit")
	contains(t, checkIn(t, exitUsage, filepath.Join(w.dir, "absent")).stderr, "not a folder")

	clone := &repo{t: t, dir: filepath.Join(w.dir, "clone"), clock: r.clock}
	r.git("clone", "-q", r.dir, clone.dir)
	clone.git("checkout", "-q", "v2.0.0")
	contains(t, checkIn(t, 0, clone.dir).stdout, "v2.0.0 → work tree: no change")

	linked := filepath.Join(w.dir, "linked")
	r.git("worktree", "add", "-q", linked, "next")
	contains(t, checkIn(t, 0, linked).stdout, "app v2.0.0 → work tree: no change")
	r.git("checkout", "-q", "--orphan", "unrelated")
	contains(t, checkIn(t, 0, r.dir).stdout, "v2.0.0 → work tree: 1 permission removed")
}

func TestCheckSaysWhatToFetch(t *testing.T) {
	for _, released := range []bool{true, false} {
		w := newWorkspace(t)
		r := w.repo("app")
		r.commit("First", agentWith("get pods"))
		want := "no release → work tree"
		if released {
			r.git("tag", "v1.0.0")
			want = "v1.0.0 → work tree"
		}
		r.commit("Second", agentWith("get pods,secrets"))
		for _, option := range []string{"--depth=1", "--no-tags"} {
			clone := &repo{t: t, dir: filepath.Join(w.dir, "clone"+option), clock: r.clock}
			r.git("clone", "-q", option, "file://"+filepath.ToSlash(r.dir), clone.dir)
			for line := range strings.Lines(checkIn(t, exitUsage, clone.dir).stderr) {
				if command, isCommand := strings.CutPrefix(line, "  git "); isCommand {
					clone.git(strings.Fields(strings.ReplaceAll(command, "'", ""))...)
				}
			}
			got := checkIn(t, exitGate, clone.dir, "--fail-on", "high")
			contains(t, got.stdout, want)
			if strings.Contains(got.stderr, "compared with nothing") == released {
				t.Errorf("released is %t, and stderr:\n%s", released, got.stderr)
			}
		}
	}
}

func TestCheckUsesTheConfig(t *testing.T) {
	w := newWorkspace(t)
	w.repo("other")
	r := w.repo("app")
	r.write(agentWith("get pods"))
	contains(t, w.ok("check", r.dir), "app no release → work tree: 1 permission added")
	r.release("v1.0.0", agentWith("get pods"))
	r.write(agentWith("get pods,secrets") + "-- extra/all.yaml --\n" + clusterRole("extra", "* * *"))
	w.configure("    exclude: [extra/**]\naccept: [{rule: secrets-get, component: app, reason: Needed.}]\n")
	lacksAll(t, w.ok("check", r.dir, "--fail-on", "info"), "extra")
	contains(t, w.exits(exitGate, "check", r.dir, "--fail-on", "high", "--component", "other").stdout, "extra")
	contains(t, w.exits(exitUsage, "check", r.dir, "--component", "ap").stderr, `did you mean "app"`)
	r.git("clone", "-q", r.dir, filepath.Join(w.dir, "stranger"))
	contains(t, w.exits(exitUsage, "check", filepath.Join(w.dir, "stranger")).stderr, "--component: other, app")
	for _, path := range []string{w.db, filepath.Join(w.dir, "cache")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("check made %s", path)
		}
	}
}
