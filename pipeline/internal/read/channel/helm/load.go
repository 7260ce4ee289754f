package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const assumedVersion = "0.0.0"

// loadedChart is a chart or subchart with the places that its files came from.
// Helm's loader is not used: it forgets those places, and refuses a whole chart for one fault.
type loadedChart struct {
	chart  *chart.Chart
	parent *loadedChart
	dir    string
	// metadata is the file that lists the dependencies.
	metadata, lock file
	// files are all of the chart's, with those of its subcharts.
	files     []file
	templates []templateFile
	crds      []file
	// sources are the other files that rendered RBAC may come from.
	sources []file
	// gaps and notes count only if the chart is turned on.
	gaps  []rbac.Gap
	notes []rbac.Note
	// missing is the dependency that this empty chart stands for.
	missing *chart.Dependency
}

// load reads the chart in dir from the files below it.
// It returns nil, with gaps recorded, for a top chart without values.
func (r *rendering) load(dir string, files []file, folder string) *loadedChart {
	u := r.newChart(dir)
	u.files = files
	own, subcharts := map[string]file{}, map[string][]file{}
	for _, f := range files {
		name := u.nameOf(f)
		first, rest, _ := strings.Cut(name, "/")
		switch {
		case first == "charts" && rest != "":
			subchart, _, _ := strings.Cut(rest, "/")
			subcharts[subchart] = append(subcharts[subchart], f)
		case f.Gap != nil:
			if !isDocumentation(name) {
				u.gaps = append(u.gaps, *f.Gap)
			}
		case first == "templates":
			u.templates = append(u.templates, templateFile{f, traitsOf(f.Text)})
		case first == "crds" || isPlainFile(name):
			u.addFile(name, f)
		default:
			own[name] = f
		}
	}
	u.readMetadata(own, folder)
	u.lock = cmp.Or(own[chartLock], own[requirementsLock])
	if err := u.readValues(own[valuesFile]); err != nil {
		u.addGap(own[valuesFile], "the chart cannot be rendered without its values", err)
		u.templates = nil
		if dir == "." {
			r.Shipped.Gaps = u.gaps
			return nil
		}
	}
	r.loadSubcharts(u, subcharts)
	return u
}

func (r *rendering) newChart(dir string) *loadedChart {
	// Helm copies a chart for each alias. The copies share this file, which so leads back to the loaded chart.
	mark := &common.File{Name: dir}
	u := &loadedChart{dir: dir, chart: &chart.Chart{Raw: []*common.File{mark}}}
	r.byMark[mark] = u
	r.loaded = append(r.loaded, u)
	return u
}

func (u *loadedChart) nameOf(f file) string { return strings.TrimPrefix(f.Name, u.dir+"/") }

func (u *loadedChart) addFile(name string, f file) {
	u.chart.Files = append(u.chart.Files, &common.File{Name: name, Data: []byte(f.Text)})
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
	if isManifest && strings.HasPrefix(name, "crds/") {
		u.crds = append(u.crds, f)
	}
	if !isDocumentation(name) && mentionsRBAC(f.Text) {
		u.sources = append(u.sources, f)
	}
}

func (u *loadedChart) readMetadata(own map[string]file, folder string) {
	f := cmp.Or(own[chartFile], own[chartTemplate], file{Name: path.Join(u.dir, chartFile)})
	assume := func(text string) {
		u.notes = append(u.notes, rbac.Note{Kind: rbac.Assumed, Text: text, At: rbac.Location{Path: f.Name}})
	}
	if path.Base(f.Name) == chartTemplate {
		assume(chartTemplate + " stands for the " + chartFile + " that a release makes from it")
	}
	metadata, err := loadMetadata(f.Text)
	if err != nil {
		metadata = &chart.Metadata{}
		u.addGap(f, "the chart's name and dependencies cannot be read", err)
	}
	if metadata.Name == "" {
		metadata.Name = cmp.Or(folder, folderName("."))
		assume("the chart has no usable name, so it is named " + metadata.Name)
	}
	if _, err := semver.NewVersion(metadata.Version); err != nil {
		metadata.Version = assumedVersion
		assume("the chart has no valid version, so it is " + assumedVersion)
	}
	metadata.APIVersion = cmp.Or(metadata.APIVersion, chart.APIVersionV1)
	u.chart.Metadata, u.metadata = metadata, f
	if f, found := own[requirementsFile]; found {
		if requirements, err := loadMetadata(f.Text); err != nil {
			u.addGap(f, "the chart's dependencies cannot be read", err)
		} else if requirements.Dependencies != nil {
			metadata.Dependencies, u.metadata = requirements.Dependencies, f
		}
	}
}

func (u *loadedChart) readValues(f file) (err error) {
	if strings.Contains(f.Text, "verbs") {
		u.sources = append(u.sources, f)
	}
	u.chart.Values, err = loadValues(f.Text)
	return err
}

// loadSubcharts takes a file:// dependency only where no copy of it is vendored, as Helm would.
func (r *rendering) loadSubcharts(u *loadedChart, subcharts map[string][]file) {
	names := slices.Sorted(maps.Keys(subcharts))
	for _, linked := range []bool{false, true} {
		for _, name := range names {
			folder, isLinked := strings.CutPrefix(name, linkedPrefix)
			if isLinked != linked || strings.IndexAny(name, "_.") == 0 || linked && u.has(folder) {
				continue
			}
			r.loadSubchart(u, path.Join(u.dir, "charts", name), subcharts[name], folder)
		}
	}
	for _, dependency := range u.chart.Metadata.Dependencies {
		r.addIfMissing(u, dependency)
	}
}

// loadSubchart loads one entry of charts/: a folder or an archive. Any other file there is ignored.
func (r *rendering) loadSubchart(parent *loadedChart, dir string, files []file, folder string) {
	switch first := files[0]; {
	case first.Name != dir:
		parent.addSubchart(r.load(dir, files, folder))
	case first.Gap != nil:
		parent.gaps = append(parent.gaps, *first.Gap)
	case isArchive(dir):
		unpacked, err := unpack(first)
		if err != nil {
			parent.addGap(first, "the subchart cannot be read", err)
			return
		}
		parent.addSubchart(r.load(dir, unpacked, folder))
	}
}

func (u *loadedChart) addGap(f file, what string, cause error) {
	u.gaps = append(u.gaps, gapIn(f, 0, what+": "+oneLine(cause.Error()), hashOfFiles(append([]file{f}, u.files...))))
}

func (u *loadedChart) has(name string) bool {
	return slices.ContainsFunc(u.chart.Dependencies(), func(c *chart.Chart) bool { return c.Name() == name })
}

func (u *loadedChart) addSubchart(sub *loadedChart) {
	sub.parent = u
	u.chart.AddDependency(sub.chart)
}

func unpack(f file) ([]file, error) {
	if f.Gap != nil {
		return nil, errors.New(f.Gap.Reason)
	}
	unpacked, err := archive.LoadArchiveFiles(strings.NewReader(f.Text))
	if err != nil {
		return nil, fmt.Errorf("the archive cannot be unpacked: %w", err)
	}
	files := make([]file, len(unpacked))
	for i, member := range unpacked {
		if !isArchive(member.Name) {
			member.Data = chartText(member.Data)
		}
		files[i] = file{Name: path.Join(f.Name, member.Name), Text: string(member.Data)}
		member.Data = nil
	}
	return files, nil
}
