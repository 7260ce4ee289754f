package main

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// It is not parallel, since --jobs sets the cores of the process.
func TestViewsAreTheSameWithAnyJobs(t *testing.T) {
	defer runtime.SetDefaultGOMAXPROCS()
	w := newWorkspace(t)
	for _, name := range []string{"mill", "oven", "silo", "cart"} {
		r := w.repo(name)
		for i, resource := range []string{"pods", "secrets", "secrets", "nodes", "services"} {
			role := fmt.Sprint(name, i/2)
			objects := clusterRole(role, "get,list "+resource) + boundTo(role, name)
			r.release(fmt.Sprintf("v1.%d.0", i), chartOf(objects)+
				"-- overlay/kustomization.yaml --\nnamePrefix: x-\nresources: [rbac.yaml]\n-- overlay/rbac.yaml --\n"+objects)
		}
	}
	w.ok("sync", "--jobs", "1")
	want := w.dump()
	w.expect("SELECT DISTINCT channel FROM installs ORDER BY 1", "helm", "kustomize")
	for _, jobs := range []string{"2", "16"} {
		w.db += jobs
		w.ok("sync", "--jobs", jobs)
		if diff := cmp.Diff(want, w.dump()); diff != "" {
			t.Errorf("-1 job +%s jobs:\n%s", jobs, diff)
		}
	}
}

func TestBadJobsAreWrongUsage(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, command := range []string{"sync", "run", "schedule"} {
		for _, jobs := range []string{"0", "-1", "many", "1.5", "", "257", "99999999999999999999"} {
			contains(t, w.exits(exitUsage, command, "--jobs="+jobs).stderr, "--jobs", "a whole number from 1 to 256")
		}
	}
}

func TestTheMemoryLimitGrowsWithWhatSyncsAtOnce(t *testing.T) {
	for _, c := range []struct{ jobs, components, want int }{
		{1, 1, 176}, {1, 9, 176}, {2, 1, 176}, {2, 9, 400}, {8, 1, 704},
	} {
		if got := int(memoryLimitFor(c.jobs, c.components) >> 20); got != c.want {
			t.Errorf("%d jobs and %d components get %d MiB, want %d", c.jobs, c.components, got, c.want)
		}
	}
}
