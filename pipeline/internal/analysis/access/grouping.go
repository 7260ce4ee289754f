package access

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// groupingRules say which installs a source is part of. Each takes what it can of the sources that the earlier ones
// left.
var groupingRules = []struct {
	name  string
	group func(g *grouping, source *rbac.Source) []*Install
}{
	{"self-contained", (*grouping).selfContained},
	{"in-bundle", (*grouping).inBundle},
	{"variant-file", (*grouping).variantFile},
	{"bound-folder", (*grouping).boundFolder},
	{"referred-to", (*grouping).referredTo},
	{"unbound-folder", (*grouping).folder},
	{contextRule, (*grouping).context},
}

// bundleFolder is where OLM looks for the objects that it creates with a ClusterServiceVersion.
const bundleFolder = "manifests"

// variantLikeness is the likeness from which a Role and a ClusterRole of one name are one role for two scopes.
const variantLikeness = 0.75

type folder struct {
	path    string
	channel rbac.Channel
}

type grouping struct {
	installs []*Install
	folders  map[folder]*Install
	// Of the sources that were left when the current rule began, files lists those of a folder, stated counts those
	// that state an object once it is asked, and bindingFolders has the folders with a binding.
	stated         map[folder]map[rbac.Ref]int
	files          map[folder][]*rbac.Source
	bindingFolders map[folder]bool
	// binders has the loose installs that name a role or an account in a binding.
	binders map[rbac.Ref][]*Install
	// hosts is filled when the first source with only context needs it.
	hosts *hosts
}

// findInstalls sorts the counting sources into installs.
func (a *Access) findInstalls(s *roles.Surface) {
	var installs []*Install
	for _, member := range s.Members() {
		installs = append(installs, installsOf(s, member)...)
	}
	slices.SortStableFunc(installs, compareInstalls)
	for _, install := range installs {
		if install.isStray() {
			a.Strays = append(a.Strays, install)
		} else {
			a.Installs = append(a.Installs, install)
		}
	}
	nameApart(a.Installs)
	a.index(s)
	for _, install := range a.all() {
		install.findAccounts()
	}
}

func installsOf(s *roles.Surface, member string) []*Install {
	var sources []*rbac.Source
	for i := range s.Sources {
		source := &s.Sources[i]
		if source.Member == member && s.Counts(source.Class) && !source.Built && !source.Channel.Generator {
			sources = append(sources, source)
		}
	}
	g := &grouping{folders: map[folder]*Install{}}
	for _, rule := range groupingRules {
		if len(sources) == 0 {
			break
		}
		g.survey(sources)
		sources = slices.DeleteFunc(sources, func(source *rbac.Source) bool {
			if source.OnlyContext() && rule.name != contextRule {
				return false
			}
			installs := rule.group(g, source)
			for _, install := range installs {
				install.add(source, rule.name)
			}
			return len(installs) > 0
		})
	}
	return g.installs
}

func (g *grouping) survey(sources []*rbac.Source) {
	g.stated, g.bindingFolders = map[folder]map[rbac.Ref]int{}, map[folder]bool{}
	g.files = map[folder][]*rbac.Source{}
	for _, source := range sources {
		in := folderOf(source)
		g.files[in] = append(g.files[in], source)
		g.bindingFolders[in] = g.bindingFolders[in] || len(source.Bindings) > 0
	}
	g.binders = map[rbac.Ref][]*Install{}
	for _, install := range g.installs {
		for ref := range install.boundNames() {
			g.binders[ref] = append(g.binders[ref], install)
		}
	}
}

func (g *grouping) selfContained(source *rbac.Source) []*Install {
	if source.Loose() {
		return nil
	}
	return g.begin(&Install{Name: source.Name, Source: source, Path: source.Path, Profile: source.Profile}, source)
}

func (g *grouping) inBundle(source *rbac.Source) []*Install {
	if path.Base(path.Dir(source.Path)) != bundleFolder || !source.Channel.Verbatim || len(source.WithoutContext()) != 1 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.installs), func(install *Install) bool {
		return !install.Channel.MergesRoles || path.Dir(install.Path) != path.Dir(source.Path)
	})
}

// variantFile takes a file that can be applied alone and states what another file of its folder states too, as
// install.yaml beside namespace-install.yaml.
func (g *grouping) variantFile(source *rbac.Source) []*Install {
	if !source.Channel.Verbatim || len(source.Bindings) == 0 || len(source.Roles) == 0 {
		return nil
	}
	in := folderOf(source)
	repeats := slices.ContainsFunc(g.files[in], func(other *rbac.Source) bool {
		return other != source && differInScope(source, other)
	})
	if g.stated[in] == nil {
		g.stated[in] = map[rbac.Ref]int{}
		for _, file := range g.files[in] {
			for _, ref := range statedIn(file) {
				g.stated[in][ref]++
			}
		}
	}
	for _, ref := range statedIn(source) {
		repeats = repeats || g.stated[in][ref] > 1
	}
	if !repeats {
		return nil
	}
	return g.begin(&Install{Name: source.Name, Path: source.Path}, source)
}

// differInScope reports whether one file has as a Role what the other has as a ClusterRole. Nobody needs both,
// if they are alike or each file declares their account.
func differInScope(a, b *rbac.Source) bool {
	oneAccount := slices.ContainsFunc(a.Accounts, func(ours rbac.Account) bool {
		return slices.ContainsFunc(b.Accounts, func(theirs rbac.Account) bool { return ours.Name == theirs.Name })
	})
	return slices.ContainsFunc(a.Roles, func(ours rbac.Role) bool {
		return slices.ContainsFunc(b.Roles, func(theirs rbac.Role) bool {
			return ours.Name == theirs.Name && ours.Kind != theirs.Kind &&
				(oneAccount || rbac.Expand(ours.Rules).Likeness(rbac.Expand(theirs.Rules)) >= variantLikeness)
		})
	})
}

func (g *grouping) boundFolder(source *rbac.Source) []*Install {
	if !g.bindingFolders[folderOf(source)] {
		return nil
	}
	return g.folder(source)
}

// referredTo gives a file of a folder without bindings to the loose installs that bind one of its roles or accounts.
func (g *grouping) referredTo(source *rbac.Source) []*Install {
	var installs []*Install
	for _, ref := range offeredNames(source) {
		for _, install := range g.binders[ref] {
			if install.sharesOperator(source) && !slices.Contains(installs, install) {
				installs = append(installs, install)
			}
		}
	}
	return installs
}

func (i *Install) sharesOperator(source *rbac.Source) bool {
	operator := i.Sources[0].Operator
	return operator == "" || source.Operator == "" || operator == source.Operator
}

func (g *grouping) folder(source *rbac.Source) []*Install {
	in := folderOf(source)
	if g.folders[in] == nil {
		name := in.path
		if name == source.Member {
			name = rbac.InMember(source.Member, ".")
		}
		g.folders[in] = g.begin(&Install{Name: name, Path: in.path}, source)[0]
	}
	return []*Install{g.folders[in]}
}

func (g *grouping) begin(install *Install, first *rbac.Source) []*Install {
	install.Member, install.Channel, install.Unreferenced = first.Member, first.Channel, true
	install.alternatives = map[*Install]bool{}
	g.installs = append(g.installs, install)
	return []*Install{install}
}

func (i *Install) add(source *rbac.Source, rule string) {
	if len(i.Sources) == 0 {
		i.Reason = rbac.Reason{Rule: rule, Evidence: source.Name}
	}
	// What it takes from other folders says nothing about whether it is used.
	if rule == i.Reason.Rule {
		i.Unreferenced = i.Unreferenced && source.Unreferenced
	}
	i.Sources = append(i.Sources, source)
}

// isStray reports whether a loose folder has neither a role nor a binding.
func (i *Install) isStray() bool {
	return i.Loose() && !slices.ContainsFunc(i.Sources, func(s *rbac.Source) bool {
		return len(s.Bindings) > 0 || slices.ContainsFunc(s.Roles, func(r rbac.Role) bool { return r.Class == "" })
	})
}

// boundNames returns the kind and name of each role and account that a loose install's bindings name.
func (i *Install) boundNames() map[rbac.Ref]bool {
	if !i.Loose() {
		return nil
	}
	names := map[rbac.Ref]bool{}
	for _, source := range i.Sources {
		for _, binding := range source.Bindings {
			names[binding.Role] = true
			for _, subject := range binding.Subjects {
				names[rbac.Ref{Kind: subject.Kind, Name: subject.Name}] = true
			}
		}
	}
	return names
}

// offeredNames returns the kind and name of each role and account that a source declares or runs as.
func offeredNames(source *rbac.Source) []rbac.Ref {
	var names []rbac.Ref
	for _, role := range source.Roles {
		names = append(names, rbac.Ref{Kind: role.Kind, Name: role.Name})
	}
	for _, account := range source.Accounts {
		names = append(names, rbac.Ref{Kind: account.Kind, Name: account.Name})
	}
	for _, workload := range source.Workloads {
		names = append(names, rbac.Ref{Kind: rbac.KindServiceAccount, Name: workload.Account})
	}
	return names
}

// statedIn returns a source's roles, bindings and workloads. Files that go together often repeat an account.
func statedIn(source *rbac.Source) (stated []rbac.Ref) {
	objects := rbac.Objects{Roles: source.Roles, Bindings: source.Bindings, Workloads: namedWorkloads(source)}
	for _, o := range objects.All() {
		stated = append(stated, o.Ref)
	}
	slices.SortFunc(stated, rbac.CompareRefs)
	return slices.Compact(stated)
}

// namedWorkloads leaves out those with a generateName, which hooks that run together often share.
func namedWorkloads(source *rbac.Source) []rbac.Workload {
	return slices.DeleteFunc(slices.Clone(source.Workloads), func(w rbac.Workload) bool {
		return strings.HasSuffix(w.Name, rbac.GeneratedSuffix)
	})
}

func folderOf(source *rbac.Source) folder { return folder{path.Dir(source.Path), source.Channel} }

// nameApart adds the channel to the name of an install whose folder an earlier one is named after.
func nameApart(installs []*Install) {
	taken := map[string]bool{}
	for _, install := range installs {
		if taken[install.Name] {
			install.Name = fmt.Sprintf("%s#%s", install.Name, install.Channel)
		}
		taken[install.Name] = true
	}
}

// index numbers the installs, gives each its roles, and notes the installs of each source.
func (a *Access) index(s *roles.Surface) {
	a.bySource = map[*rbac.Source][]*Install{}
	builders := map[string][]*Install{}
	for number, install := range a.Installs {
		install.Number, install.Roles = number, nil
		for _, source := range install.Sources {
			a.bySource[source] = append(a.bySource[source], install)
		}
		if install.Channel.Overlay {
			for _, o := range install.Source.All() {
				builders[o.At.Path] = append(builders[o.At.Path], install)
			}
		}
	}
	for _, role := range s.Roles {
		for _, d := range role.Declarations {
			for _, install := range a.bySource[d.Source] {
				install.Roles = append(install.Roles, d)
			}
		}
	}
	for i := range s.Sources {
		if source := &s.Sources[i]; source.Built && s.Counts(source.Class) {
			a.bySource[source] = InOrder(builders[source.Path])
		}
	}
}
