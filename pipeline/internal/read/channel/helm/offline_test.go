package helm

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	other   = "-- app/templates/x.yaml --\n"
	goodOne = "app: good app/templates/good.yaml:2"
)

var good = "-- app/templates/good.yaml --\n" + role("good")

func dependsOn(dependency string) string {
	return "-- app/Chart.yaml --\nname: app\nversion: 1.0.0\ndependencies:\n- " + dependency + "\n"
}

func TestChartsThatHelmRefuses(t *testing.T) {
	library := dependsOn("name: common\n  version: 2.x")
	sub := "-- sub/Chart.yaml --\n{name: sub, version: 1.0.0}\n-- sub/templates/r.yaml --\n" + role("{{ .Release.Name }}-sub")
	for name, c := range map[string]struct {
		archive, says string
		want          []string
	}{
		"lookup and fail": {appChart + other + `{{ if not (lookup "v1" "Node" "" "") }}{{ fail "no nodes" }}{{ end }}`, "no nodes", nil},
		"lookup in a role": {appChart + other + role("x") + `{{ range (lookup "v1" "Node" "" "").items }}- {}{{ end }}`,
			"lookup finds no Node", []string{"app: x app/templates/x.yaml:2 partial"}},
		"required name": {appChart + other + role(`x-{{ required "name it" .Values.name }}`), "name it", []string{"app: x-{{required}} app/templates/x.yaml:2"}},
		"required rules": {appChart + other + role("x") + `{{ required "rules" .Values.rules | toYaml | indent 2 }}`, "set it in a profile",
			[]string{"app: gap app/templates/x.yaml:2", "app: x app/templates/x.yaml:2 partial"}},
		"chart template": {"-- app/Chart.template.yaml --\nname: app\nversion: {{VERSION}}\n", "no valid version", nil},
		"ignored template": {"-- app/.helmignore --\nChart.template.yaml\n-- app/Chart.template.yaml --\n{name: real, version: 1.0.0}\n-- app/templates/x.yaml --\n" +
			role("{{ .Release.Name }}"), "stands for", []string{"app: real app/templates/x.yaml:2"}},
		"no name":         {"-- app/Chart.yaml --\nversion: 1.0.0\n", "it is named app", nil},
		"broken metadata": {"-- app/Chart.yaml --\n[\n", "cannot be read", []string{"app: gap app/Chart.yaml:0"}},
		"library": {library + other + role("{{ include \"common.names.fullname\" . }}\n  labels: {{- include \"common.labels\" . | nindent 4 }}"),
			"taken for a library", []string{"app: app app/templates/x.yaml:2"}},
		"rules from a library": {library + other + role("x") + `{{ include "common.rules" . }}`, "not vendored",
			[]string{"app: gap app/templates/x.yaml:2", "app: x app/templates/x.yaml:2 partial"}},
		"condition from a library": {library + other + role("x") + `{{ if eq (include "common.mode" .) "all" }}- {}{{ end }}`, "stand-ins",
			[]string{"app: x app/templates/x.yaml:2 partial"}},
		"broken setter of values": {appChart + other + "kind: Secret\n{{ $_ := set .Values \"rbac\" .Values.a.b }}", "nil pointer", []string{"app: gap app/templates/x.yaml:2"}},
		"objects from a library":  {library + other + `{{ include "common.all" . }}`, "not vendored", []string{"app: gap app/templates/x.yaml:0"}},
		"application":             {dependsOn("name: redis\n  version: 1.x"), "redis 1.x is not vendored", []string{"app: gap app/Chart.yaml:4"}},
		"application turned off":  {dependsOn("{name: redis, alias: db, condition: db.use}") + "-- app/values.yaml --\ndb: {use: false}\n", "no profile turns on", nil},
		"file dependency":         {dependsOn("{name: sub, version: 1.x, repository: 'file://../sub'}") + sub, "", []string{"app: app-sub sub/templates/r.yaml:2"}},
		"file dependency turned off": {dependsOn("{name: sub, repository: 'file://../sub', condition: use}") + "-- app/values.yaml --\nuse: false\n" + sub,
			"no profile turns on", []string{"sub: sub-sub sub/templates/r.yaml:2"}},
		"file dependency outside":   {dependsOn("{name: sub, repository: 'file://../../sub'}"), "not vendored", []string{"app: gap app/Chart.yaml:0"}},
		"file dependency on itself": {dependsOn("{name: app, repository: 'file://.'}"), "leads back", []string{"app: gap app:0", "app: gap app/Chart.yaml:1"}},
		"symlinks": {appChart + "-- app/templates/x.yaml -> ../../shared/r.yaml --\n-- shared/r.yaml --\n" + role("x") + "-- app/charts/sub -> ../../sub --\n" + sub,
			"", []string{"app: app-sub sub/templates/r.yaml:2", "app: x shared/r.yaml:2"}},
		"symlink out of the tree": {appChart + "-- app/templates/x -> ../../../x --\n", "out of the repository",
			[]string{"app/templates/x: gap app/templates/x:0", "app: gap app/templates/x:0"}},
		"role that does not parse":   {appChart + other + role("{{ nothing }}"), `"nothing" not defined`, []string{"app: gap app/templates/x.yaml:4"}},
		"role that fails":            {appChart + other + role("{{ .Values.a.b }}"), "nil pointer", []string{"app: gap app/templates/x.yaml:4"}},
		"role that is no YAML":       {appChart + other + role("["), "cannot be read as YAML", []string{"app: gap app/templates/x.yaml:0"}},
		"unknown content that fails": {appChart + other + "{{ toYaml .Values.a.b }}", "nil pointer", []string{"app: gap app/templates/x.yaml:1"}},
		"checksum of a broken template": {appChart + "-- app/templates/a.yaml --\nkind: Secret\ndata: {{ .Values.a.b }}\n" + other +
			role("x") + `# {{ include (print .Template.BasePath "/a.yaml") . | sha256sum }}`, "left out", []string{"app: x app/templates/x.yaml:2"}},
		"tests folder": {appChart + "-- app/templates/tests/r.yaml --\n" + role("x"), "", []string{"app: x app/templates/tests/r.yaml:2"}},
		"random": {appChart + other + role(`x-{{ randAlphaNum 3 }}-{{ now | date "2006" }}-{{ (genSignedCert "a" nil nil 1 (genCA "c" 1)).Key }}-{{ keys (dict "b" 1 "a" 1) | join "" }}`),
			"", []string{"app: x-xxx-2000-key-ab app/templates/x.yaml:2"}},
		"endless include": {appChart + other + `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "", []string{"app: gap app/templates/x.yaml:1"}},
		"huge list":       {appChart + other + `{{ range until 2000000000 }}{{ end }}`, "over the limit", []string{"app: gap app/templates/x.yaml:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := readArchive(t, good+c.archive)
			equal(t, summary(result), slices.Sorted(slices.Values(append(c.want, goodOne)))...)
			if c.says != "" && !explains(result, c.says) {
				t.Errorf("nothing says %q in %+v", c.says, result.Sources)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) []byte{
		"CRLF": func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) },
		"CR":   func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r")) },
		"BOM":  func(text string) []byte { return []byte("\ufeff" + text) },
		"UTF-16": func(text string) []byte {
			return []byte("\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00")
		},
	} {
		t.Run(name, func(t *testing.T) {
			archive, files := fixture(t, "umbrella"), map[string][]byte{}
			for _, f := range txtar.Parse([]byte(archive)).Files {
				files[f.Name] = save(string(f.Data))
			}
			equal(t, readFiles(t, files).Sources, readArchive(t, archive).Sources...)
		})
	}
}

func TestUTF16WithoutAMarkIsAGap(t *testing.T) {
	for name, text := range map[string]string{
		"app/templates/plain.yaml":    role("x"),
		"app/templates/computed.yaml": role("{{ .Release.Name }}"),
		"app/templates/_role.tpl":     `{{ define "role" }}` + role("x") + "{{ end }}",
		"app/crds/role.yaml":          role("x"),
		"app/values.yaml":             "rules: [{verbs: [get]}]",
		"app/Chart.yaml":              "name: app\ndependencies: [{name: redis}]",
	} {
		files := map[string][]byte{"app/Chart.yaml": []byte("name: app\nversion: 1.0.0")}
		files[name] = []byte(strings.Join(strings.Split(text, ""), "\x00") + "\x00")
		gaps := source(t, readFiles(t, files), "app").Gaps
		if len(gaps) != 1 || gaps[0].At.Path != name || !strings.Contains(gaps[0].Reason, "NUL bytes") {
			t.Errorf("%s gave %+v", name, gaps)
		}
	}
}

func TestBrokenValuesAreAGap(t *testing.T) {
	equal(t, summary(readArchive(t, appChart+good+"-- app/values.yaml --\n[\n")), "app: gap app/values.yaml:0")
}

func TestUnchangedGapKeepsItsContent(t *testing.T) {
	archive := dependsOn("{name: redis, version: 1.x}") + other + role("x\n  labels: {v: {{ .Chart.Version }}}\n  a: [")
	before := source(t, readArchive(t, archive), "app").Gaps
	equal(t, []int{len(before)}, 2)
	equal(t, source(t, readArchive(t, strings.Replace(archive, "1.0.0", "2.0.0", 1)), "app").Gaps, before...)
}

func TestRunawayTemplateSparesTheOthers(t *testing.T) {
	for cause, c := range map[string]struct {
		template string
		limits   sandbox.Limits
	}{
		"CPU time": {`{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`, sandbox.Limits{CPU: 300 * time.Millisecond}},
		"memory":   {`{{ $a := "x" }}{{ range 40 }}{{ $a = cat $a $a }}{{ end }}`, sandbox.Limits{Memory: 64 << 20, CPU: time.Minute}},
	} {
		release := channeltest.Release(channeltest.Tree(appChart + good + other + c.template))
		result, err := channel.Read(sandbox.WithLimits(t.Context(), c.limits), []channel.Reader{Channel}, release)
		if err != nil || !explains(result, cause) {
			t.Errorf("%s: got %+v, %v", cause, result, err)
		}
		equal(t, summary(result), "app: gap app/templates/x.yaml:0", goodOne)
	}
}

func TestBadArchivesAreGaps(t *testing.T) {
	whole := pack(t, appChart+good)
	for says, archive := range map[string][]byte{
		"invalid header":   []byte("this is no archive"),
		"unexpected EOF":   whole[:len(whole)*3/4],
		"parent directory": pack(t, appChart+"-- app/../../x --\n"),
		"maximum size":     pack(t, "", txtar.File{Name: "app/zeros", Data: make([]byte, maxExpanded+1)}),
	} {
		result := readFiles(t, map[string][]byte{"app.tgz": archive})
		if equal(t, summary(result), "app: gap app.tgz:0"); !explains(result, says) {
			t.Errorf("nothing says %q in %+v", says, result.Sources)
		}
		if _, _, err := Identify(archive[:min(len(archive), 40)]); err == nil {
			t.Errorf("%s: Identify accepts a stump", says)
		}
	}
}

func TestMissingObjectIsReadOnceItIsThere(t *testing.T) {
	text, cache := []byte(role("x")), memo.New(nil)
	for _, err := range []error{tree.ErrMissing, nil} {
		var b tree.Builder
		b.Add("app/Chart.yaml", tree.File, []byte("name: app"))
		b.AddLazy("app/templates/x.tpl", tree.File, tree.HashOf(text), func() ([]byte, error) { return text, err })
		release := channeltest.Release(b.Tree())
		cache = memo.New(cache.TakeFresh())
		release.Cache = cache
		s := source(t, channeltest.Read(t, Channel, release), "app")
		if err == nil {
			equal(t, grants(s.Roles), "ClusterRole/x: get pods")
		} else {
			equal(t, s.Gaps, []rbac.Gap{channel.Unreadable("app/templates/x.tpl", tree.HashOf(text), err)}...)
		}
	}
}
