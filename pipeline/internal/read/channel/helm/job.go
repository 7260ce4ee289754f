package helm

import (
	"cmp"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// Job renders one chart with one set of values.
var Job = sandbox.Job[input, reply]{Name: "helm", Run: run}

type input struct {
	Settings settings
	// Files is a folder's files, or one archive if Packaged.
	Files    []file
	Packaged bool
	// OverLimit maps the templates that ran into a limit in an earlier try to the cause.
	OverLimit map[string]string
	// Steps asks for the name of each template before it runs, which wakes the parent each time.
	Steps bool
	// Explore asks for the chart's options instead of a render.
	Explore bool
}

type settings struct {
	// Folder names a chart that has no name of its own.
	Folder      string
	Release     string
	Namespace   string
	Values      []string
	Defaults    []string `json:",omitempty"`
	Wanted      []string `json:",omitempty"`
	APIVersions []string
	KubeVersion string
	Template    TemplateFlags
	// KeepText asks for the rendered documents too, which make a stored result many times larger.
	KeepText bool
	// FindOptions asks for the OptionsKey.
	FindOptions bool
}

// file is a file of a chart, named from the top chart. If it could not be read, it has a gap and no text.
type file struct {
	Name string
	Text string
	Gap  *rbac.Gap
	// Hash is that of the text, which is Omitted if the child may have it.
	Hash    memo.Key
	Omitted bool
	// textUses does not reach the child.
	textUses
}

// output is the result of a render. Its paths start at the top chart.
type output struct {
	Shipped rbac.Objects `json:",omitzero"`
	Tests   rbac.Objects `json:",omitzero"`
	Assumed []rbac.Note  `json:",omitempty"`
	Hidden  []rbac.Note  `json:",omitempty"`
	// Documents are the shipped ones, if the settings ask for them.
	Documents []Document `json:",omitempty"`
	// Subcharts are the folders and archives of those that are turned on.
	Subcharts []rbac.Location `json:",omitempty"`
	// OptionsKey stays the same while the options do. Explored has them, if the input asks for that.
	OptionsKey string   `json:",omitempty"`
	Explored   explored `json:",omitzero"`
}

// reply is an output as JSON, or the indexes of the omitted texts that have to be sent.
type reply struct {
	Output  []byte
	Lacking []int
}

// rendering is the state of one job.
type rendering struct {
	output
	input     input
	namespace string
	// context is what the top chart's templates see.
	context common.Values
	// byMark finds each loaded chart, turned on or not, by the first of its Raw files.
	byMark    map[*common.File]*loadedChart
	loaded    []*loadedChart
	templates []*template
	defines   defines
	// libraries stand for the named templates of dependencies that are missing.
	libraries []givenFile
	// overrides are template functions that go before all others.
	overrides map[string]any
	// running holds the templates under way, the outermost first.
	running []*template
	// derived holds the hashes and encodings of text with a stand-in, in lower case.
	derived []string
}

func run(in input) (reply, error) {
	r := &rendering{
		input:     in,
		namespace: cmp.Or(in.Settings.Namespace, namespaceWord),
		byMark:    map[*common.File]*loadedChart{},
	}
	files := in.Files
	if lacking := receive(files); lacking != nil {
		return reply{Lacking: lacking}, nil
	}
	if in.Packaged {
		var err error
		if files, err = unpack(files[0]); err != nil {
			return reply{}, err
		}
	}
	top := r.load(".", files, in.Settings.Folder)
	if top == nil {
		return r.withPlaceholders()
	}
	if in.Explore {
		return r.explore(top)
	}
	values, err := r.values(top)
	if err != nil {
		return reply{}, err
	}
	r.context = values
	active := r.activate(top)
	if err := r.execute(top, values); err != nil {
		return reply{}, err
	}
	r.collect(active)
	r.OptionsKey = r.optionsKey(active)
	return r.withPlaceholders()
}

func (r *rendering) assume(at rbac.Location, text string) {
	if note := (rbac.Note{Kind: rbac.Assumed, Text: text, At: at}); !slices.Contains(r.Assumed, note) {
		r.Assumed = append(r.Assumed, note)
	}
}

func (o output) relocated(move func(rbac.Location) rbac.Location) output {
	o.Shipped = o.Shipped.Relocated(move)
	o.Tests = o.Tests.Relocated(move)
	o.Documents = slices.Clone(o.Documents)
	for i, document := range o.Documents {
		o.Documents[i].Objects = document.Objects.Relocated(move)
	}
	o.Subcharts = slices.Clone(o.Subcharts)
	for i, at := range o.Subcharts {
		o.Subcharts[i] = move(at)
	}
	for _, notes := range []*[]rbac.Note{&o.Assumed, &o.Hidden} {
		*notes = slices.Clone(*notes)
		for i, note := range *notes {
			(*notes)[i].At = move(note.At)
		}
	}
	return o
}
