package paths

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// graph is who can become what in one install.
type graph struct {
	*finder
	install *access.Install
	// together has the install, and then those of a platform's other members.
	together []*access.Install
	// home is the namespace that the install's objects without one go to, where that can be told.
	home string
	// subjects has those of the install in order. byRef has roles and ends too.
	subjects []*vertex
	byRef    map[rbac.Ref]*vertex
	// everyone has subjects and then Kubernetes' own, which are not in byRef, once a step may lead to those.
	everyone []*vertex
	// sources are the subjects that the install grants something.
	sources []*vertex
	// entered has the vertices whose arcs are known or due.
	entered []*vertex
	// pools spares each holder an arc to every account: it has one to the pool of a namespace.
	pools map[poolKey]*vertex
	// candidates remembers what each destination has.
	candidates map[string]*candidates
	// levels has the Pod Security level of each namespace, once asked for.
	levels map[string]string
	cutOff map[trial]map[*vertex]bool
}

// vertex is a subject, a role in a place, an end, or a pool of these.
type vertex struct {
	rbac.Ref
	// merged is what the merged wiring calls a subject of the install.
	merged rbac.Ref
	held   []*held
	// steps are known from the start for Kubernetes' own subjects, unless the release adds to them.
	steps     []*step
	builtIn   bool
	isEntered bool
	arcs      []arc
	// behind has the vertices with an arc to this one, and what each arc costs.
	behind []weighted
	// cost and best are those of its best route to each end.
	cost [len(Ends)]cost
	best [len(Ends)]*arc
}

// arc leads to a vertex. One out of a pool has no step.
type arc struct {
	*step
	to *vertex
	// object lies between, if any does, and assumes is what this very arc takes for granted.
	object  *rbac.Object
	assumes string
}

// kindEnd is the kind of an end's vertex.
const kindEnd = "End"

func (f *finder) graphOf(install *access.Install) *graph {
	g := &graph{finder: f, install: install, home: homeOf(install), byRef: map[rbac.Ref]*vertex{},
		pools: map[poolKey]*vertex{}, candidates: map[string]*candidates{}, cutOff: map[trial]map[*vertex]bool{}}
	g.hold(install.Holdings)
	g.sources = slices.Clone(g.subjects)
	// An add-on's grants stand beside those of the install whose role it extends.
	binders := []*access.Install{install}
	for _, h := range install.Holdings {
		if !slices.Contains(binders, h.Binding.Install) {
			binders = append(binders, h.Binding.Install)
			g.hold(h.Binding.Install.Holdings)
		}
	}
	others := f.access.OfOtherMembers(install)
	for _, other := range others {
		g.hold(other.Holdings)
	}
	g.together = append([]*access.Install{install}, others...)
	for _, own := range builtIns() {
		if v := g.byRef[own.Ref]; v != nil {
			v.held = append(v.held, own.held...)
		}
	}
	for _, v := range g.sources {
		g.enter(v)
	}
	for i := 0; i < len(g.entered); i++ {
		g.connect(g.entered[i])
	}
	return g
}

// homeOf goes by the accounts that an install writes both with and without a namespace.
func homeOf(install *access.Install) string {
	home := ""
	for _, account := range install.Accounts {
		if !account.Open || !rbac.IsKnownNamespace(account.Namespace) {
			continue
		}
		if home != "" && home != account.Namespace {
			return ""
		}
		home = account.Namespace
	}
	return home
}

// place returns the namespace that the graph knows a stated one by.
func (g *graph) place(namespace string) string {
	own := rbac.UnknownNamespaceOf(g.install.Member)
	if rbac.IsKnownNamespace(namespace) || rbac.IsMemberNamespace(namespace) && namespace != own {
		return namespace
	}
	return cmp.Or(g.home, own)
}

// placeIn is place for a namespace as a source states it.
func (g *graph) placeIn(source *rbac.Source, namespace string) string {
	if source != nil && !rbac.IsKnownNamespace(namespace) {
		namespace = rbac.UnknownNamespaceOf(source.Member)
	}
	return g.place(namespace)
}

// statedSources returns those of all installs that stand together.
func (g *graph) statedSources() (sources []*rbac.Source) {
	for _, install := range g.together {
		sources = append(sources, install.Sources...)
	}
	return sources
}

// statedRoles returns those of all installs that stand together.
func (g *graph) statedRoles() (declarations []*roles.Declaration) {
	for _, install := range g.together {
		declarations = append(declarations, install.Roles...)
	}
	return declarations
}

func (g *graph) hold(holdings []access.Holding) {
	for _, h := range holdings {
		namespace := h.Binding.Namespace
		if namespace != "" {
			namespace = g.place(namespace)
		}
		// Files without a namespace are applied where their accounts are. A chart's may be anywhere.
		account := h.Binding.Install.Account(h.Binding.Subject)
		in := g.install
		if h.Install.Member != in.Member {
			in = h.Install
		}
		if rbac.IsUnknownNamespace(namespace) && !in.Channel.Templated && account != nil && account.Declared != nil {
			namespace = g.place(account.Namespace)
		}
		v := g.subject(h.Subject)
		if in == g.install || v.merged == (rbac.Ref{}) {
			v.merged = h.Merged.Subject
		}
		v.held = append(v.held, &held{namespace: namespace, from: h.From, matches: matcher().Scan(h.Set), binding: h.Binding,
			inherited: h.Subject != h.Binding.Subject})
	}
}

func (g *graph) subject(ref rbac.Ref) *vertex {
	v := g.byRef[ref]
	if v == nil {
		v = &vertex{Ref: ref}
		g.byRef[ref], g.subjects = v, append(g.subjects, v)
	}
	return v
}

func (g *graph) withBuiltIns() []*vertex {
	if g.everyone == nil {
		g.everyone = slices.Grow(slices.Clone(g.subjects), len(builtIns()))
		for _, own := range builtIns() {
			if g.byRef[own.Ref] == nil {
				g.everyone = append(g.everyone, &vertex{Ref: own.Ref, held: own.held, steps: own.steps, builtIn: true})
			}
		}
	}
	return g.everyone
}

// holder returns the vertex of whoever holds a role in a namespace, or for "" cluster-wide.
func (g *graph) holder(role *roles.Declaration, namespace string) *vertex {
	if role == clusterAdmin() && namespace == "" {
		return g.end(ClusterAdmin)
	}
	ref := rbac.Ref{Kind: role.Kind, Namespace: namespace, Name: role.Name}
	v := g.byRef[ref]
	if v == nil {
		v = &vertex{Ref: ref}
		for _, from := range g.install.Effective(role) {
			v.held = append(v.held, &held{namespace: namespace, from: from, matches: matcher().Scan(from.Set)})
		}
		g.byRef[ref] = v
	}
	return v
}

func (g *graph) end(end End) *vertex {
	ref := rbac.Ref{Kind: kindEnd, Name: string(end)}
	if g.byRef[ref] == nil {
		g.byRef[ref] = &vertex{Ref: ref, steps: endSteps()[end]}
	}
	return g.byRef[ref]
}

func (g *graph) enter(v *vertex) {
	if !v.isEntered {
		v.isEntered, g.entered = true, append(g.entered, v)
	}
}

func (g *graph) connect(v *vertex) {
	if v.steps == nil && !v.builtIn {
		v.steps = stepsOf(v.held)
	}
	v.arcs = slices.Grow(v.arcs, len(v.steps))
	for _, s := range v.steps {
		g.follow(v, s)
	}
	for _, a := range v.arcs {
		a.to.behind = append(a.to.behind, weighted{v, a.cost()})
		g.enter(a.to)
	}
}

func (v *vertex) link(s *step, a arc) {
	a.step = s
	v.arcs = append(v.arcs, a)
}

var clusterAdmin = sync.OnceValue(func() *roles.Declaration {
	all := access.BuiltinRoles()
	return all[slices.IndexFunc(all, func(d *roles.Declaration) bool { return d.Name == string(ClusterAdmin) })]
})

// endSteps has what follows from each end. Whoever is cluster-admin has the others outright or in a hop.
var endSteps = sync.OnceValue(func() map[End][]*step {
	all := stepsOf([]*held{{from: clusterAdmin(), matches: matcher().Scan(clusterAdmin().Set)}})
	steps := map[End][]*step{ClusterAdmin: slices.DeleteFunc(all, func(s *step) bool {
		return s.Leads != string(AllSecrets) && s.Leads != unguardedNode
	})}
	for _, edge := range Edges() {
		if edge.From != "" {
			steps[edge.From] = append(steps[edge.From], newStep(edge, "", "", nil))
		}
	}
	return steps
})

// builtIns returns those of Kubernetes' own subjects whose grants can be part of a step.
var builtIns = sync.OnceValue(func() []*vertex {
	g := &graph{byRef: map[rbac.Ref]*vertex{}}
	for _, d := range access.Bootstrap() {
		h := &held{namespace: d.Binding.Namespace, from: d.Role, matches: matcher().Scan(d.Role.Set)}
		if slices.ContainsFunc(Edges(), func(e *Edge) bool { return e.concerns(h) }) {
			v := g.subject(d.Subject)
			v.held = append(v.held, h)
		}
	}
	for _, v := range g.subjects {
		v.steps = stepsOf(v.held)
	}
	return g.subjects
})
