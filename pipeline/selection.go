package pipeline

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/schema/glob"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// defaultProfile stands for a chart's own values.
const defaultProfile = "default"

// Selection chooses installs. The zero value chooses all. An install that is chosen in one release is chosen in the
// others too, under whatever name it has there.
type Selection struct {
	// Installs are names, or globs in which * also matches a slash. Each must match an install.
	Installs []string
	// Profile keeps only charts under this Helm profile, or with their own values for "default".
	Profile string
}

// IsZero reports whether the selection keeps everything.
func (s Selection) IsZero() bool { return len(s.Installs) == 0 && s.Profile == "" }

// Installs returns the names and globs under a component's installs. A nil Config has none.
func (c *Config) Installs(component string) []string {
	if c == nil {
		return nil
	}
	if i := slices.Index(c.file.Names(), component); i >= 0 {
		return slices.Clone(c.file.Components[i].Installs)
	}
	return nil
}

// candidate is an install as a selection sees it. Its profile is empty unless it is a chart.
type candidate struct{ name, profile string }

func candidateOf(install *access.Install) candidate {
	c := candidate{install.Name, install.Profile}
	if c.profile == "" && install.Channel.Templated {
		c.profile = defaultProfile
	}
	return c
}

func candidatesOf(side compare.Side) (all []candidate) {
	for _, install := range side.Access.Installs {
		all = append(all, candidateOf(install))
	}
	return all
}

func (s Selection) matches(c candidate) bool {
	return (s.Profile == "" || s.Profile == c.profile) && (len(s.Installs) == 0 || glob.MatchAny(s.Installs, c.name))
}

// check refuses a pattern or a profile that matches nothing, since an empty answer would read as "it grants nothing".
func (s Selection) check(candidates []candidate) error {
	var names, profiles []string
	for _, c := range candidates {
		if c.profile != "" && !slices.Contains(profiles, c.profile) {
			profiles = append(profiles, c.profile)
		}
		if (s.Profile == "" || s.Profile == c.profile) && !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	if s.Profile != "" && !slices.Contains(profiles, s.Profile) {
		return suggest.Unknown("Helm profile", s.Profile, profiles)
	}
	for _, pattern := range s.Installs {
		switch {
		case glob.MatchAny([]string{pattern}, names...):
		case len(names) == 0:
			return suggest.Unknown("install", pattern, nil)
		default:
			return suggest.Usage(fmt.Errorf("unknown install %q; choose from: %s", pattern, strings.Join(names, ", ")))
		}
	}
	return nil
}

// narrower applies a selection to the releases of one component.
type narrower struct {
	Selection
	rater *analysis.Rater
	// ids are those of the installs that are chosen in any release.
	ids map[string]bool
}

// storedNarrower takes the ids from all stored releases of a component.
func (s Selection) storedNarrower(ctx context.Context, db *sql.DB, rater *analysis.Rater,
	component string) (narrower, error) {
	n := narrower{s, rater, map[string]bool{}}
	rows, err := db.QueryContext(ctx, `SELECT DISTINCT install_id, install,
		coalesce(profile, iif(channel = 'helm', ?, '')) FROM installs WHERE component = ?`, defaultProfile, component)
	if err != nil {
		return n, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		var c candidate
		if err := rows.Scan(&id, &c.name, &c.profile); err != nil {
			return n, err
		}
		n.ids[id] = n.ids[id] || s.matches(c)
	}
	return n, rows.Err()
}

// narrowPair settles the ids of two whole releases, and then narrows both.
func (s Selection) narrowPair(rater *analysis.Rater, before, after *compare.Side) error {
	if s.IsZero() {
		return nil
	}
	if err := s.check(slices.Concat(candidatesOf(*after), candidatesOf(*before))); err != nil {
		return err
	}
	if before.RoleIDs == nil {
		before.IDs = compare.Baseline(*before).IDs
	}
	after.IDs = compare.Releases(*before, *after).IDs
	n := narrower{s, rater, map[string]bool{}}
	for _, side := range []*compare.Side{before, after} {
		for number, c := range candidatesOf(*side) {
			id := side.InstallIDs[number]
			n.ids[id] = n.ids[id] || s.matches(c)
		}
	}
	n.narrow(before)
	n.narrow(after)
	return nil
}

// narrow takes a side that has its ids.
func (n narrower) narrow(side *compare.Side) {
	candidates, ids := candidatesOf(*side), side.InstallIDs
	side.Narrow(n.rater, func(number int) bool { return n.ids[ids[number]] || n.matches(candidates[number]) })
}
