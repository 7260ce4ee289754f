package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	maxEntries = 20_000
	// linkedPrefix starts the folder under charts/ in which a file:// dependency is listed.
	linkedPrefix = "file:"
)

var errLoop = errors.New("it leads back into a folder that includes it")

// listing is the files of a chart by their names within it, none of them read yet.
type listing struct {
	// path is the chart's folder or archive in the repository.
	path     string
	packaged bool
	entries  []entry
	mounts   []mount
	// linked says that the listing depends on more than the folder's own hash.
	linked bool
	// hash covers the names and contents, but not where the chart is.
	hash memo.Key
	// notes say what its dependencies were resolved to.
	notes []rbac.Note
}

type entry struct {
	name string
	hash tree.Hash
	err  error
}

// mount is a name within a chart that stands for a path elsewhere: a symlink or a file:// dependency.
type mount struct{ name, path string }

// cursor is the file or folder that is being listed.
type cursor struct {
	mount
	// base is the name of the chart whose .helmignore rules hold here.
	base  string
	rules *ignoreRules
	// trail holds the paths of the folders above.
	trail []string
}

type lister struct {
	listing
	release *channel.Release
	visited int
}

func listArchive(name string, hash tree.Hash) listing {
	return listing{
		path:     name,
		packaged: true,
		entries:  []entry{{name: ".", hash: hash}},
		hash:     memo.NewKey(string(hash[:])),
	}
}

func listFolder(release *channel.Release, dir string) listing {
	folder, resolved, err := release.Tree.Lookup(dir)
	if err != nil {
		return listing{path: dir, entries: []entry{{name: ".", err: err}}}
	}
	list := func() listing {
		l := lister{release: release}
		l.chart(cursor{mount: mount{".", resolved}}, folder)
		return l.finish()
	}
	fresh := false
	key := memo.NewKey("helm listing", string(folder.Hash[:]))
	l, _ := memo.Transient(release.Cache, key, func() (listing, error) {
		fresh = true
		return list(), nil
	})
	release.Cache.Expire(key, len(l.entries)*entrySize)
	if l.linked && !fresh {
		l = list()
	}
	l.path = resolved
	return l
}

// inRepository returns where in the repository a place within the chart is.
func (l listing) inRepository(at rbac.Location) rbac.Location {
	for _, m := range slices.Backward(l.mounts) {
		if tree.Within(at.Path, m.name) {
			return rbac.Location{Path: path.Join(m.path, at.Path[len(m.name):]), Line: at.Line}
		}
	}
	return rbac.Location{Path: path.Join(l.path, at.Path), Line: at.Line}
}

func (l *lister) finish() listing {
	if l.visited > maxEntries {
		err := fmt.Errorf("the chart is over the limit of %d files and folders", maxEntries)
		l.entries = []entry{{name: ".", err: err}}
	}
	var parts []string
	for _, e := range l.entries {
		parts = append(parts, e.name, string(e.hash[:]))
		if e.err != nil {
			parts = append(parts, e.err.Error())
		}
	}
	l.hash = memo.NewKey(parts...)
	return l.listing
}

// chart lists a folder under its own .helmignore.
func (l *lister) chart(at cursor, folder tree.Entry) {
	at.base = at.name
	text, _ := l.release.Tree.ReadText(path.Join(at.path, ignore.HelmIgnore)) // most charts have none
	at.rules = ignoreRulesOf(l.release.Cache, text)
	l.folder(at, folder)
}

func (l *lister) folder(at cursor, folder tree.Entry) {
	children, err := l.release.Tree.Store.Dir(folder.Hash)
	if slices.Contains(at.trail, at.path) {
		err = errLoop
	} else if len(at.trail) > tree.MaxDepth {
		err = fmt.Errorf("folders are nested over the limit of %d levels", tree.MaxDepth)
	}
	if err != nil {
		l.entries = append(l.entries, entry{at.name, folder.Hash, err})
		return
	}
	at.trail = append(slices.Clip(at.trail), at.path)
	for _, child := range children {
		l.visited++
		if l.visited > maxEntries {
			return
		}
		l.child(at, child)
	}
}

func (l *lister) child(parent cursor, child tree.Entry) {
	at := parent
	at.name = path.Join(parent.name, child.Name)
	at.path = path.Join(parent.path, child.Name)
	var err error
	switch child.Kind {
	case tree.Submodule:
		err = tree.ErrSubmodule
	case tree.Symlink:
		child, err = l.follow(&at, child)
	}
	ignored := at.rules.hides(strings.TrimPrefix(at.name, at.base+"/"), child.Kind == tree.Dir)
	switch {
	// Chart.template.yaml is often in .helmignore, but without a Chart.yaml it has to be read.
	case ignored && child.Name != chartTemplate:
	case child.Kind == tree.Dir:
		l.folder(at, child)
	default:
		l.entries = append(l.entries, entry{at.name, child.Hash, err})
		atTop := parent.name == "." || path.Base(path.Dir(parent.name)) == "charts"
		isMetadata := slices.Contains([]string{chartFile, chartTemplate, requirementsFile}, path.Base(at.name))
		if err == nil && atTop && isMetadata {
			l.dependencies(parent, child.Hash)
		}
	}
}

func (l *lister) follow(at *cursor, link tree.Entry) (tree.Entry, error) {
	l.linked = true
	target, resolved, err := l.release.Tree.Lookup(at.path)
	if err != nil {
		return link, fmt.Errorf("the symlink cannot be followed: %w", err)
	}
	if !slices.Contains(at.trail, resolved) {
		l.mounts = append(l.mounts, mount{at.name, resolved})
	}
	at.path = resolved
	return target, nil
}

// dependencies lists the file:// dependencies that a file names. The render reports those that are not found.
func (l *lister) dependencies(chart cursor, hash tree.Hash) {
	for _, dependency := range metadataOf(l.release, hash).dependencies {
		if !strings.HasPrefix(dependency.Repository, "file://") {
			continue
		}
		l.linked = true
		target := strings.TrimPrefix(dependency.Repository, "file://")
		name := path.Join(chart.name, "charts", linkedPrefix+path.Base(dependency.Name))
		folder, resolved, err := l.release.Tree.Lookup(chart.path + "/" + target)
		mounted := slices.Contains(l.mounts, mount{name, resolved})
		if err != nil || path.IsAbs(target) || folder.Kind != tree.Dir || mounted {
			continue
		}
		l.mounts = append(l.mounts, mount{name, resolved})
		l.chart(cursor{mount: mount{name, resolved}, trail: chart.trail}, folder)
	}
}
