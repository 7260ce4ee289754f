package helm

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

const (
	schemaFile = "values.schema.json"
	// optionsRevision must grow whenever the same chart would be explored differently.
	optionsRevision = "4"
)

// explored is what a chart can grant beyond its defaults. Its paths start at the top chart.
type explored struct {
	Options []rbac.Option `json:",omitempty"`
	Notes   []rbac.Note   `json:",omitempty"`
	// Failure is why the search did not end. What it found until then stands.
	Failure string `json:",omitempty"`
}

// addOptions explores the chart of a source that has its default values. key is the OptionsKey of that render.
func (l listing) addOptions(
	ctx context.Context, release *channel.Release, s settings, key string, source *rbac.Source,
) error {
	if key == "" {
		return nil
	}
	var schemas []entry
	parts := []string{"helm options", optionsRevision, s.key(), key}
	for _, e := range l.entries {
		if path.Base(e.name) == schemaFile {
			schemas, parts = append(schemas, e), append(parts, e.name, string(e.hash[:]))
		}
	}
	stored := memo.NewKey(parts...)
	defer release.Cache.Expire(stored, resultSize)
	found, err := memo.Do(release.Cache, stored, func() (explored, error) {
		return l.explore(ctx, release, s, schemas)
	})
	if failure, stalled := errors.AsType[*sandbox.Failure](err); stalled {
		found = explored{Failure: failure.Message}
	} else if err != nil {
		return err
	}
	for _, option := range found.Options {
		option.Objects = withoutExcluded(release, option.Relocated(l.inRepository))
		source.Options = append(source.Options, option)
	}
	for _, note := range found.Notes {
		note.At = l.inRepository(note.At)
		source.Notes = append(source.Notes, note)
	}
	if found.Failure != "" {
		source.Gaps = append(source.Gaps, rbac.Gap{At: rbac.Location{Path: l.path}, Content: key, OnlyOptions: true,
			Reason: "the chart's options cannot be explored in full: " + oneLine(found.Failure)})
	}
	return nil
}

func (l listing) explore(ctx context.Context, release *channel.Release, s settings, schemas []entry) (explored, error) {
	files, err := l.read(release, s)
	if err != nil {
		return explored{}, err
	}
	for _, e := range schemas {
		if !slices.ContainsFunc(files, func(f file) bool { return f.Name == e.name }) {
			files = append(files, e.read(release, true))
		}
	}
	out, err := send(ctx, input{Settings: s, Files: files, Packaged: l.packaged, Explore: true})
	if failure, failed := errors.AsType[*sandbox.Failure](err); failed && failure.Kind != sandbox.Stalled {
		return explored{Failure: failure.Message}, nil
	}
	return out.Explored, err
}

// isExplored reports whether a template may state RBAC, by itself or through the values that it prints.
func isExplored(u *loadedChart, f file, reached []excerpt) bool {
	base := path.Base(f.Name)
	if strings.HasPrefix(base, "_") || base == "NOTES.txt" || u.chart.Metadata.Type == libraryType {
		return false
	}
	has := func(word string) bool {
		return slices.ContainsFunc(reached, func(e excerpt) bool { return strings.Contains(e.Text, word) })
	}
	return slices.ContainsFunc(reached, excerpt.mentionsRBAC) || !has("kind:") && (has(".Values") || has(".Files"))
}

func (u *loadedChart) schema() []byte {
	for _, f := range u.chart.Files {
		if f.Name == schemaFile {
			return f.Data
		}
	}
	return nil
}
