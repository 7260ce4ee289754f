package worktree

import (
	"regexp"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

var hashLike = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// requireHistory refuses a clone that was made without its history or tags. The commands that it names also change the
// settings that tell so, or a repository that has no release would be refused for ever.
func (c *Checkout) requireHistory(hasReleases bool) error {
	name := c.remote()
	remote := c.config().Section("remote").Subsection(name)
	var commands []string
	if !hasReleases && remote.Option("tagopt") == "--no-tags" {
		commands = append(commands, "git config --unset remote."+name+".tagOpt")
	}
	if fetched := strings.Join(remote.OptionAll("fetch"), " "); !hasReleases && fetched != "" && !strings.Contains(fetched, "*") {
		commands = append(commands, "git remote set-branches "+name+" '*'")
	}
	problem, fetch := "this clone was made without all tags", "git fetch --tags "+name
	if c.repo.Shallow() {
		problem, fetch = "this clone is shallow", "git fetch --unshallow --tags "+name
	} else if len(commands) == 0 {
		return nil
	}
	return refuse("%s, so its last release is not known. Run\n  %s\nor name a commit with --against. In GitHub Actions, give actions/checkout `fetch-depth: 0`.",
		problem, strings.Join(append(commands, fetch), "\n  "))
}

func (c *Checkout) remote() string {
	if remotes := c.config().Section("remote"); !remotes.HasSubsection("origin") && len(remotes.Subsections) > 0 {
		return remotes.Subsections[0].Name
	}
	return "origin"
}

func (c *Checkout) fetchCommand(name string) string {
	remote := c.remote()
	fetch := "git fetch " + remote
	if _, isVersion := release.ParseVersion(name); isVersion {
		return fetch + " tag " + name
	} else if hashLike.MatchString(name) {
		return fetch + " " + name
	}
	branch := strings.TrimPrefix(name, remote+"/")
	return fetch + " " + branch + ":refs/remotes/" + remote + "/" + branch
}
