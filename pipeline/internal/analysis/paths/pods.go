package paths

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// running is a workload of some install.
type running struct {
	access.Workload
	install *access.Install
	// hasToken says that its pods have a token of their account.
	hasToken bool
}

// workloadsByAccount goes by the accounts of the merged wiring.
func workloadsByAccount(a *access.Access) map[rbac.Ref][]running {
	all := map[rbac.Ref][]running{}
	for _, install := range slices.Concat(a.Installs, a.Strays) {
		for _, w := range install.Workloads {
			merged := a.MergedAccount(install, w)
			all[merged] = append(all[merged], running{w, install, a.HasToken(install, w)})
		}
	}
	return all
}

func isDaemonSet(w access.Workload) bool { return w.Kind == "DaemonSet" }

// mayRunBeside reports whether another install's workloads may run with this one. Loose files and code may run beside
// any install, and so may all of a platform's other members.
func (g *graph) mayRunBeside(other *access.Install) bool {
	return other.Member != g.install.Member ||
		other != g.install && (other.Loose() || g.install.Loose()) && !g.install.IsAlternativeTo(other)
}

// pods has the accounts whose token lies in a workload that keep accepts.
func (g *graph) pods(keep func(access.Workload) bool) []candidate {
	var found []candidate
	for _, v := range g.subjects {
		for _, w := range g.workloads[v.merged] {
			isBeside := g.mayRunBeside(w.install)
			if w.install == g.install || w.install.Member != g.install.Member {
				isBeside = w.Account == v.Ref
			}
			if isBeside && w.hasToken && keep(w.Workload) {
				found = append(found, podOf(w.Workload, v, g.place(v.Namespace)))
			}
		}
	}
	return found
}

// podOf knows the names of those pods only that are not made up when they start.
func podOf(w access.Workload, to *vertex, namespace string) candidate {
	c := candidate{arc: arc{to: to, object: &rbac.Object{Ref: w.Ref, At: w.At}}, namespace: namespace}
	switch w.Kind {
	case "Pod":
		c.name = w.Name
	case "StatefulSet":
		c.name = w.Name + "-#"
	}
	return c
}

func (g *graph) privilegedPods() []candidate {
	var found []candidate
	for _, install := range slices.Concat(g.access.Installs, g.access.Strays) {
		for _, w := range install.Workloads {
			if w.Privileged && (install == g.install || g.mayRunBeside(install)) {
				found = append(found, podOf(w, g.end(Node), g.place(w.Account.Namespace)))
			}
		}
	}
	proxy := &rbac.Object{Ref: rbac.Ref{Kind: "DaemonSet", Name: "kube-proxy"}}
	return append(found, candidate{namespace: kubeSystem,
		arc: arc{to: g.end(Node), object: proxy, assumes: "kube-proxy, or another privileged pod, runs in kube-system"}})
}

// unguardedNode leads to a node unless the install's own Pod Security label forbids privileged pods.
func (g *graph) unguardedNode(from *vertex, s *step) {
	a := arc{to: g.end(Node)}
	switch level := g.podSecurity(s.place); {
	case isGuard(level):
		return
	case s.place == "":
		a.assumes = "some namespace admits privileged pods, as kube-system does"
	case level == "":
		a.assumes = "privileged pods are admitted " + where(s.place)
	}
	from.link(s, a)
}

// podSecurity returns the level that the install enforces in a namespace, or "". Of two it takes the one that admits more.
func (g *graph) podSecurity(place string) string {
	if g.levels == nil {
		g.levels = map[string]string{}
		for _, source := range g.statedSources() {
			for _, namespace := range source.Namespaces {
				if name := g.placeIn(source, namespace.Name); g.levels[name] == "" || !isGuard(namespace.Enforce) {
					g.levels[name] = namespace.Enforce
				}
			}
		}
	}
	return g.levels[place]
}

func isGuard(level string) bool { return level == "baseline" || level == "restricted" }
