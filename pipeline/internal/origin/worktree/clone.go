package worktree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

var hashLike = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// requireHistory refuses a clone that was made without its history or tags. The commands that it suggests also reset
// the settings that mark such a clone; otherwise a repository without releases would be refused for ever.
func (c *Checkout) requireHistory(hasReleases bool) error {
	remote := c.remote()
	var commands []string
	if !hasReleases {
		commands = c.commandsToFollowAllTags(remote)
	}
	var problem string
	switch {
	case c.repo.Shallow():
		problem = "this clone is shallow"
		commands = append(commands, "git fetch --unshallow --tags "+remote)
	case len(commands) > 0:
		problem = "this clone was made without all tags"
		commands = append(commands, "git fetch --tags "+remote)
	default:
		return nil
	}
	return refuse("%s, so its last release is not known. Run\n  %s\nor name a commit with --against. "+
		"In GitHub Actions, give actions/checkout `fetch-depth: 0`.", problem, strings.Join(commands, "\n  "))
}

// commandsToFollowAllTags returns the commands that undo a clone's --no-tags and --single-branch.
func (c *Checkout) commandsToFollowAllTags(remote string) []string {
	config := c.config()
	var commands []string
	if config.Get("remote."+remote+".tagOpt") == "--no-tags" {
		commands = append(commands, "git config --unset remote."+remote+".tagOpt")
	}
	refspecs := strings.Join(config.All("remote."+remote+".fetch"), " ")
	if refspecs != "" && !strings.Contains(refspecs, "*") {
		commands = append(commands, "git remote set-branches "+remote+" '*'")
	}
	return commands
}

// remote returns "origin", or the first remote if none has that name.
func (c *Checkout) remote() string {
	remotes := c.config().Remotes()
	if len(remotes) == 0 || slices.Contains(remotes, "origin") {
		return "origin"
	}
	return remotes[0]
}

// fetchCommand returns the command that would fetch a tag, a commit or a branch, judging by its name.
func (c *Checkout) fetchCommand(name string) string {
	remote := c.remote()
	fetch := "git fetch " + remote
	if _, isVersion := release.ParseVersion(name); isVersion {
		return fetch + " tag " + name
	}
	if hashLike.MatchString(name) {
		return fetch + " " + name
	}
	branch := strings.TrimPrefix(name, remote+"/")
	return fetch + " " + branch + ":refs/remotes/" + remote + "/" + branch
}
