package helm

import (
	"bytes"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// confirms reports whether helm would render the whole chart with a setting: the values fit the schemas, no
// check fails, and every document parses.
func (e *explorer) confirms(setting solve.Setting) bool {
	r, top, values := e.prepare(setting)
	if r == nil || !fitsCluster(top.chart, values) || !e.fitsSchemas(top.chart, tableAt(values, "Values")) {
		return false
	}
	r.activate(top)
	refused := false
	r.overrides = map[string]any{
		"fail": func(string) string {
			refused = true
			return ""
		},
		"required": func(_ string, value any) any {
			refused = refused || value == nil || value == ""
			return value
		},
	}
	if r.execute(top, values) != nil || refused {
		return false
	}
	return !slices.ContainsFunc(r.templates, func(t *template) bool { return t.failure != "" || !t.parses() })
}

// parses reports whether Helm can sort what a template rendered.
func (t *template) parses() bool {
	return t.isPartial() || strings.HasSuffix(t.Name, "NOTES.txt") || isSortable(t.rendered)
}

var isSortable = sandbox.Remember(func(rendered string) bool {
	_, _, err := releaseutil.SortManifests(map[string]string{"rendered": rendered}, nil, releaseutil.InstallOrder)
	return err == nil
})

func fitsCluster(c *chart.Chart, values common.Values) bool {
	capabilities, known := values["Capabilities"].(*common.Capabilities)
	return c.Metadata.KubeVersion == "" ||
		known && chartutil.IsCompatibleRange(c.Metadata.KubeVersion, capabilities.KubeVersion.String())
}

func (e *explorer) fitsSchemas(c *chart.Chart, values common.Values) bool {
	if u := e.byMark[c.Raw[0]]; u.schema() != nil {
		if _, known := e.schemas[u]; !known {
			e.schemas[u] = compileSchema(u.schema())
		}
		if e.schemas[u] == nil || e.schemas[u].Validate(values.AsMap()) != nil {
			return false
		}
	}
	return !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool {
		return !e.fitsSchemas(sub, tableAt(values, sub.Name()))
	})
}

// compileSchema returns nil for a schema that is broken or refers to another. Helm's own check would download that.
func compileSchema(text []byte) *jsonschema.Schema {
	const name = "file:///" + schemaFile
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if compiler.AddResource(name, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(name) // nil if it fails
	return schema
}
