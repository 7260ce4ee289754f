package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxReferences bounds the dependencies of one chart, with theirs. Charts that each name the next twice would not end.
const maxReferences = 200

// completion adds to a listing what "helm dependency build" would put under charts/.
type completion struct {
	listing
	release *channel.Release
	asked   int
}

// dependent is a chart of the listing whose dependencies are looked for.
type dependent struct {
	dir string
	// trail has the hashes of the folders that references led to on the way here.
	trail []memo.Key
	asOf  time.Time
}

// withDependencies returns the listing with the dependencies that are not vendored. A package has all of its own.
func (l listing) withDependencies(ctx context.Context, release *channel.Release) listing {
	if l.packaged {
		return l
	}
	c := completion{listing: l, release: release}
	c.entries = slices.Clip(c.entries)
	c.complete(ctx, dependent{dir: ".", trail: []memo.Key{l.hash}})
	if len(c.entries) == len(l.entries) {
		return l
	}
	return (&lister{listing: c.listing, visited: len(c.entries)}).finish()
}

func (c *completion) complete(ctx context.Context, d dependent) {
	vendored, folders := c.subcharts(d.dir)
	for _, folder := range folders {
		c.complete(ctx, dependent{folder, d.trail, d.asOf})
	}
	file, dependencies := c.dependenciesIn(d.dir, requirementsFile, chartFile, chartTemplate)
	_, locked := c.dependenciesIn(d.dir, chartLock, requirementsLock)
	added := map[channel.Reference]bool{}
	for _, dependency := range dependencies {
		isRemote := dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
		if !isRemote || slices.Contains(vendored, dependency.Name) {
			continue
		}
		reference := channel.Reference{Kind: channel.ChartReference, URL: dependency.Repository, Name: dependency.Name,
			Version: versionToUse(dependency, locked), AsOf: d.asOf}
		if added[reference] {
			continue // under another alias
		}
		note, err := c.add(ctx, d, reference)
		if err != nil {
			c.entries = append(c.entries, entry{name: unresolvedName(d.dir, dependency), err: errors.New(err.Error())})
			continue
		}
		added[reference] = true
		if reference.Version != dependency.Version {
			note += ", as the lock file says"
		}
		text := fmt.Sprintf("the dependency %s %s is %s", dependency.Name, dependency.Version, note)
		c.notes = append(c.notes, rbac.Note{Kind: rbac.Assumed, Text: text, At: rbac.Location{Path: file}})
	}
}

func (c *completion) add(ctx context.Context, d dependent, reference channel.Reference) (note string, err error) {
	c.asked++
	if c.asked > maxReferences {
		return "", fmt.Errorf("the chart is over the limit of %d dependencies", maxReferences)
	}
	found, err := c.release.Resolve(ctx, reference)
	if err != nil {
		return "", err
	}
	sub := list(c.release, found.Path)
	if slices.Contains(d.trail, sub.hash) {
		return "", errors.New("it depends on this chart in turn; break the cycle")
	}
	dir := c.freeName(d.dir, reference.Name, sub.packaged)
	for _, e := range sub.entries {
		e.name = path.Join(dir, e.name)
		c.entries = append(c.entries, e)
	}
	if !sub.packaged {
		c.complete(ctx, dependent{dir, append(slices.Clip(d.trail), sub.hash), cmp.Or(found.Time, d.asOf)})
	}
	return found.Note, nil
}

// freeName leaves the version out, so that a role stays at its path from release to release.
func (c *completion) freeName(dir, name string, packaged bool) string {
	name = path.Join(dir, "charts", strings.TrimLeft(path.Base(name), "._"))
	extension := ""
	if packaged {
		extension = ".tgz"
	}
	for slices.ContainsFunc(c.entries, func(e entry) bool { return tree.Within(e.name, name+extension) }) {
		name += "+"
	}
	return name + extension
}

// subcharts returns the names of the charts under a chart's charts/, and the folders of those that are not packaged.
func (c *completion) subcharts(dir string) (names, folders []string) {
	prefix := path.Join(dir, "charts") + "/"
	for _, e := range c.entries {
		name, inside := strings.CutPrefix(e.name, prefix)
		first, rest, _ := strings.Cut(name, "/")
		switch {
		case !inside || strings.IndexAny(first, "._") == 0:
		case rest == chartFile || rest == chartTemplate:
			names = append(names, cmp.Or(metadataOf(c.release, e.hash).Name, strings.TrimPrefix(first, linkedPrefix)))
			folders = append(folders, path.Dir(e.name))
		case rest == "" && isArchive(first):
			names = append(names, archiveIdentity(c.release, e.hash).Name)
		}
	}
	return names, slices.Compact(folders)
}

// dependenciesIn returns the first of a chart's files that lists dependencies, with those.
func (c *completion) dependenciesIn(dir string, names ...string) (string, []*chart.Dependency) {
	for _, name := range names {
		name = path.Join(dir, name)
		i := slices.IndexFunc(c.entries, func(e entry) bool { return e.name == name && e.err == nil })
		if i < 0 {
			continue
		}
		if listed := metadataOf(c.release, c.entries[i].hash).dependencies; len(listed) > 0 {
			return name, listed
		}
	}
	return "", nil
}

func archiveIdentity(release *channel.Release, hash tree.Hash) identity {
	id, _ := memo.Transient(release.Cache, memo.NewKey("helm archive", string(hash[:])), func() (identity, error) {
		content, err := release.Tree.Store.Blob(hash)
		if err != nil {
			return identity{}, err
		}
		return identifyArchive(content)
	})
	return id
}

// versionToUse returns the lock file's version, unless that is out of date.
func versionToUse(dependency *chart.Dependency, locked []*chart.Dependency) string {
	for _, lock := range locked {
		if lock.Name == dependency.Name && chartutil.IsCompatibleRange(cmp.Or(dependency.Version, "*"), lock.Version) {
			return lock.Version
		}
	}
	return dependency.Version
}

// unresolvedName is the entry that carries to the render why a dependency is missing. Helm skips a name with a dot.
func unresolvedName(dir string, dependency *chart.Dependency) string {
	return path.Join(dir, "charts", ".unresolved-"+path.Base(cmp.Or(dependency.Alias, dependency.Name)))
}

// list lists a chart's folder or archive.
func list(release *channel.Release, name string) listing {
	if e, _, err := release.Tree.Lookup(name); err == nil && e.Kind == tree.File {
		return listArchive(name, e.Hash)
	}
	return listFolder(release, name)
}
