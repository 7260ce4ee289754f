package helm

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxRunaways is how many templates may each run into a limit before the whole chart is given up.
const maxRunaways = 2

// errPassing keeps a result out of the cache because the next sync may do better.
var errPassing = errors.New("the result may not last")

// render returns a copy of the chart's result that has the repository's paths.
func (l listing) render(ctx context.Context, release *channel.Release, s settings) (output, error) {
	key := memo.NewKey("helm render", fmt.Sprintf("%d %q", version, s), string(l.digest[:]))
	if len(l.entries) == 1 && l.entries[0].err != nil {
		return output{Shipped: rbac.Objects{Gaps: []rbac.Gap{channel.Unreadable(l.path, l.entries[0].hash, l.entries[0].err)}}}, nil
	}
	out, err := memo.Transient(release.Cache, memo.NewKey("passing", string(key[:])), func() (output, error) {
		var passing output
		out, err := memo.Do(release.Cache, key, func() (output, error) {
			out, err := l.compute(ctx, release, s)
			passing = out
			return out, err
		})
		if errors.Is(err, errPassing) {
			return passing, nil
		}
		return out, err
	})
	return out.relocated(func(at rbac.Location) rbac.Location { return rbac.Location{Path: l.pathOf(at.Path), Line: at.Line} }), err
}

func (l listing) compute(ctx context.Context, release *channel.Release, s settings) (output, error) {
	files, err := l.read(release, s)
	if err != nil {
		return l.failed(err), nil
	}
	var passing error
	if slices.ContainsFunc(files, func(f file) bool { return f.Gap != nil && f.Gap.Missing }) {
		passing = errPassing
	}
	if !l.packaged && !worthRendering(files, s) {
		return definitionsOnly(files), passing
	}
	in := input{Settings: s, Files: files, Packaged: l.packaged, Runaways: map[string]string{}}
	for {
		out, err := Job.Call(ctx, in)
		failure, failed := errors.AsType[*sandbox.Failure](err)
		switch {
		case err == nil:
			return out, passing
		case !failed:
			return output{}, err
		case failure.Kind == sandbox.Stalled:
			return l.failed(failure), errPassing
		case failure.Step == "" || len(in.Runaways) == maxRunaways:
			return l.failed(failure), passing
		}
		in.Runaways[failure.Step] = failure.Message
	}
}

func (l listing) failed(cause error) output {
	gap := rbac.Gap{Reason: "the chart cannot be rendered: " + oneLine(cause.Error()), Content: hex.EncodeToString(l.digest[:])}
	return output{Shipped: rbac.Objects{Gaps: []rbac.Gap{gap}}}
}

// read loads the files that Helm itself reads, and the others only if something asks for .Files.
func (l listing) read(release *channel.Release, s settings) ([]file, error) {
	var files []file
	size, usesFiles := 0, strings.Contains(strings.Join(s.Values, ""), "Files")
	for _, plain := range []bool{false, true} {
		for _, e := range l.entries {
			if isPlainFile(e.name) != plain || plain && !usesFiles {
				continue
			}
			f := e.read(release, l.packaged || isArchive(e.name))
			if size += len(f.Text); size > maxExpanded {
				return nil, fmt.Errorf("its files are over the limit of %d MiB", maxExpanded>>20)
			}
			// A packaged library may read its parent's files.
			usesFiles = usesFiles || strings.Contains(f.Text, ".Files") || strings.Contains(f.Text, `"Files"`) || isArchive(e.name)
			files = append(files, f)
		}
	}
	return files, nil
}

func (e entry) read(release *channel.Release, binary bool) file {
	text, err := "", e.err
	if err == nil {
		text, err = readBlob(release, e.hash, binary)
	}
	if err != nil {
		gap := channel.Unreadable(e.name, e.hash, err)
		return file{Name: e.name, Gap: &gap}
	}
	return file{Name: e.name, Text: text}
}

// readBlob remembers what is left of small files and of definitions, since most come again in the next release.
func readBlob(release *channel.Release, hash tree.Hash, binary bool) (string, error) {
	const maxKept = 64 << 10
	var large string
	text, err := memo.Transient(release.Cache, memo.NewKey("helm file", fmt.Sprint(binary), string(hash[:])), func() (string, error) {
		content, err := release.Tree.Store.Blob(hash)
		if !binary {
			content = withoutSchemas(content)
		}
		if err == nil && len(content) > maxKept {
			large, err = string(content), errPassing
			return "", err
		}
		return string(content), err
	})
	if errors.Is(err, errPassing) {
		return large, nil
	}
	return text, err
}

// isPlainFile reports whether a name within a chart is reached only through .Files.
func isPlainFile(name string) bool {
	first, rest, _ := strings.Cut(name, "/")
	if first != "charts" {
		return !slices.Contains([]string{".", "templates", "crds", chartFile, chartTemplate, requirementsFile, valuesFile}, first)
	}
	_, inSubchart, nested := strings.Cut(rest, "/")
	return nested && isPlainFile(inSubchart)
}
