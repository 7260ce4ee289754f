package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var (
	// remoteHost matches the scheme, user and host of a remote base, with the sign after them.
	remoteHost = regexp.MustCompile(`^(?:[\w+]+://[^/]*/|[\w.-]+@[\w.-]+[:/])`)
	// repositoryEnds say where a repository's address ends and the folder begins. The first that matches decides.
	repositoryEnds = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]+)(.*)$`),
		regexp.MustCompile(`^(.*?)//(.*)$`),
		regexp.MustCompile(`^(.*?\.git)(/.*|)$`),
		regexp.MustCompile(`^([^/]+/[^/]+)(.*)$`),
	}
)

// remote is a reference that was resolved.
type remote struct {
	channel.Resolved
	written string
	at      rbac.Location
}

// parseRemote reads a remote resource as kustomize does, and returns the path within what it names.
func parseRemote(written string) (reference channel.Reference, within string) {
	address, query, _ := strings.Cut(strings.TrimPrefix(written, "git::"), "?")
	settings, _ := url.ParseQuery(query) // what parses of it is used
	revision := cmp.Or(settings.Get("ref"), settings.Get("version"))
	if rest, short := strings.CutPrefix(address, "gh:"); short {
		address = "github.com/" + rest
	}
	if !remoteHost.MatchString(address) {
		address = "https://" + strings.Replace(address, ".com:", ".com/", 1)
	}
	host := remoteHost.FindString(address)
	rest := address[len(host):]
	saysGit := revision != "" || strings.Contains(rest, "//") || strings.Contains(rest, ".git/")
	if strings.HasPrefix(host, "http") && !saysGit && manifest.IsManifestName(path.Base(rest)) {
		return channel.Reference{Kind: channel.FileReference, URL: address}, "."
	}
	for _, end := range repositoryEnds {
		if match := end.FindStringSubmatch(rest); match != nil {
			rest, within = match[1], match[2]
			break
		}
	}
	if !strings.Contains(host, "://") {
		host = host[:len(host)-1] + ":"
	}
	return channel.Reference{Kind: channel.GitReference, URL: host + rest, Version: revision}, path.Join("./", within)
}

// resource is resolve for what may be remote.
func (l *loader) resource(from rbac.Location, written string) (file, *rbac.Gap) {
	f, gap := l.resolve(from, written)
	if gap == nil || !remoteReference.MatchString(written) {
		return f, gap
	}
	reference, within := parseRemote(written)
	return l.follow(from, written, reference, within)
}

// chartFolder returns the chart's folder in the tree, or else where its repository leads.
func (l *loader) chartFolder(c chart) (file, *rbac.Gap) {
	f, gap := l.resolve(c.at, c.folder())
	if gap == nil || c.Repo == "" {
		return f, gap
	}
	reference := channel.Reference{Kind: channel.ChartReference, URL: c.Repo, Name: c.Name, Version: c.Version}
	return l.follow(c.at, strings.TrimSpace("chart "+c.Repo+" "+c.Name+" "+c.Version), reference, ".")
}

func (l *loader) follow(from rbac.Location, written string, ref channel.Reference, within string) (file, *rbac.Gap) {
	fail := func(cause string) (file, *rbac.Gap) {
		reason := "the remote " + written + " is not fetched: " + cause
		return file{}, &rbac.Gap{At: from, Content: written, Reason: reason}
	}
	if strings.HasPrefix(within+"/", "../") {
		return fail(tree.ErrOutside.Error())
	}
	if outer, inRemote := remoteOf(l.remotes, from.Path); inRemote {
		ref.AsOf = outer.Time
	}
	found, err := l.ask(ref)
	if err != nil {
		return fail(err.Error())
	}
	entry, resolved, err := l.release.Tree.Lookup(path.Join(found.Path, within))
	if err != nil {
		return fail(within + ": " + err.Error())
	}
	found.Path = resolved
	if r := (remote{found, written, from}); !slices.ContainsFunc(l.remotes, r.isSame) {
		l.remotes = append(l.remotes, r)
	}
	return file{entry, resolved}, nil
}

func (r remote) isSame(other remote) bool { return r.at == other.at && r.written == other.written }

// remoteOf returns the remote that names a path, or else the first that leads into the same repository.
func remoteOf(remotes []remote, name string) (remote, bool) {
	folder, _ := channel.Mounted(name)
	for _, leadsThere := range []func(remote) bool{
		func(r remote) bool { return tree.Within(name, r.Path) },
		func(r remote) bool { return tree.Within(r.Path, folder) },
	} {
		i := slices.IndexFunc(remotes, func(r remote) bool {
			return folder != "" && !tree.Within(r.at.Path, folder) && leadsThere(r)
		})
		if i >= 0 {
			return remotes[i], true
		}
	}
	return remote{}, false
}

// withRemotesPlaced notes what the root's remotes were resolved to. What came from one is put at the line that names
// it, since the repository has no other.
func (s *scope) withRemotesPlaced(source rbac.Source) rbac.Source {
	reached := slices.DeleteFunc(slices.Clone(s.remotes), func(r remote) bool {
		return !slices.ContainsFunc(s.instances, func(in *instance) bool { return in.path == r.at.Path })
	})
	if len(reached) == 0 {
		return source
	}
	place := func(at rbac.Location) rbac.Location {
		for range reached {
			if r, inRemote := remoteOf(reached, at.Path); inRemote {
				at = r.at
			}
		}
		if folder, _ := channel.Mounted(at.Path); folder != "" && !tree.Within(s.root.dir, folder) {
			return s.root.at(0)
		}
		return at
	}
	source.Objects = source.Relocated(place)
	for i, gap := range source.Gaps {
		source.Gaps[i].Reason = channel.WithoutMounts(gap.Reason)
		source.Gaps[i].Content = channel.WithoutMounts(gap.Content)
	}
	for _, r := range reached {
		text := "the remote " + r.written + " is " + r.Note
		source.Notes = append(source.Notes, rbac.Note{Kind: rbac.Assumed, Text: text, At: place(r.at)})
	}
	return source
}
