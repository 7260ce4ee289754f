package helm

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// optionsOf lists each option with the permissions that its roles have beyond the defaults.
func optionsOf(s rbac.Source) (lines []string) {
	defaults := channeltest.Permissions(s.Roles)
	for _, o := range s.Options {
		line := o.String()
		if !o.Confirmed {
			line += " (unconfirmed)"
		}
		for _, p := range channeltest.Permissions(o.Roles) {
			if !slices.Contains(defaults, p) {
				line += " | " + p
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func TestOptions(t *testing.T) {
	result := readArchive(t, fixture(t, "options"), channel.Profile{Name: "mine"})
	s := source(t, result, "app")
	equal(t, optionsOf(s),
		"helper.drain=true,helper.enabled=true | ClusterRole/agent: create pods/eviction | ClusterRole/agent: list pods",
		"helper.enabled=true | ClusterRole/agent: list pods",
		`if .Capabilities.APIVersions.Has "route.example/v1" (unconfirmed) | ClusterRole/app: get routes.route.example`,
		"level=high (unconfirmed) | ClusterRole/app: get nodes",
		"scope=namespace | Role/{{namespace}}/app: approve signers.certificates.k8s.io named one",
		"signers=null | ClusterRole/app: approve signers.certificates.k8s.io",
		"sources={ingress} | ClusterRole/app: list ingresses.networking.k8s.io",
		"tls.enabled=true (unconfirmed) | ClusterRole/app: get secrets")
	equal(t, notes(s, rbac.Wholesale), "app/templates/extra.yaml:3", "app/templates/role.yaml:35")
	// Forcing the rule on configmaps would leave its names empty, and so invent a grant of all.
	equal(t, notes(s, rbac.Unreached), "app/templates/role.yaml:26", "app/templates/role.yaml:31", "app/Chart.yaml:0")
	equal(t, optionsOf(source(t, result, "app@mine")))
}

func TestAChartThatOnlyPrintsWhatItHoldsIsExplored(t *testing.T) {
	const chart = `-- app/Chart.yaml --
{name: app, version: 1.0.0}
-- app/templates/all.yaml --
{{if .Values.on}}{{%s}}{{end}}
-- app/values.yaml --
"on": false
`
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, ` +
		`rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
	for action, rest := range map[string]string{
		`.Files.Get "role.txt"`: "-- app/role.txt --\n" + role,
		`toYaml .Values.role`:   "role: " + role,
		`b64dec .Values.role`:   "role: " + base64.StdEncoding.EncodeToString([]byte(role)),
	} {
		result := readArchive(t, fmt.Sprintf(chart, action)+rest+"\n")
		equal(t, optionsOf(source(t, result, "app")), "on=true | ClusterRole/r: get pods")
	}
}

func TestTheHelmProgramConfirmsWhatIsMarkedConfirmed(t *testing.T) {
	program, err := exec.LookPath("helm")
	if err != nil && os.Getenv("RBACLEDGER_REQUIRE_TOOLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("helm is not on PATH")
	}
	text, dir := fixture(t, "options"), t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	s := source(t, readArchive(t, text), "app")
	for _, o := range slices.DeleteFunc(s.Options, func(o rbac.Option) bool { return o.Forced }) {
		command := exec.CommandContext(t.Context(), program, "template", filepath.Join(dir, "app"), "--set", o.String())
		command.Env = []string{"HOME=" + t.TempDir()}
		if err := command.Run(); (err == nil) != o.Confirmed {
			t.Errorf("%s: confirmed is %v, and helm gives %v", &o, o.Confirmed, err)
		}
		want, err := helmTemplate(t, program, "app", filepath.Join(dir, "app"), "--set", o.String())
		if got := strings.Join(grants(o.AppliedTo(s.Objects).Roles), "\n"); err == nil {
			equal(t, strings.Split(strings.ReplaceAll(got, rbac.UnknownNamespace, "apps"), "\n"), want...)
		}
	}
}

func TestOnlyAChangeThatOptionsDependOnIsExploredAgain(t *testing.T) {
	text := fixture(t, "options")
	// stored returns how many results a read adds to the cache.
	stored := func(cache *memo.Cache, text string) int {
		release := channeltest.Release(channeltest.Tree(text))
		release.Cache = cache
		if len(source(t, channeltest.Read(t, Channel, release), "app").Options) == 0 {
			t.Fatal("no options")
		}
		return len(cache.TakeFresh())
	}
	// Any edit stores what the walk found in the file beside the render.
	const render, exploration, scan = 2, 1, 1
	for _, c := range []struct {
		old, edited string
		want        int
	}{
		{"version: 1.0.0\n", "version: 2.0.0\n", scan + render},
		{"image: app:1", "image: app:2", render},
		{"name: main", "name: other", render},
		{"sources: [service]", "sources: [pod]", render + exploration},
		{"[ingresses]", "[ingressclasses]", render + exploration},
		{"(not .Values.tls.secret)", ".Values.tls.secret", render + exploration},
		{`["low"]`, `["low", "high"]`, render + exploration},
		{"drain: false", "drain: true", render + exploration},
	} {
		cache := memo.New(nil)
		stored(cache, text)
		if got := stored(cache, strings.Replace(text, c.old, c.edited, 1)); got != c.want {
			t.Errorf("%q to %q stores %d results, want %d", c.old, c.edited, got, c.want)
		}
	}
}

func TestThousandsOfSettingsMeetAStatedBound(t *testing.T) {
	text := appChart + "-- app/templates/role.yaml --\n" + role("app")
	for i := range 3000 {
		text += fmt.Sprintf("{{if .Values.s%d}}\n- {apiGroups: [''], resources: [r%[1]d], verbs: [get]}{{end}}", i)
	}
	result := readArchive(t, text+"\n")
	s := source(t, result, "app")
	if len(s.Options) < minRenders-1 || len(s.Gaps) != 1 || !explains(result, "stopped at its limit of") {
		t.Errorf("got %d options, the gaps %v and the notes %v", len(s.Options), s.Gaps, s.Notes)
	}
}

func TestOptionThatRunsIntoALimitIsAGap(t *testing.T) {
	text := appChart + "-- app/templates/role.yaml --\n" + role("app") +
		"{{if .Values.a}}\n- {verbs: [get]}{{$x := `x`}}{{range until 40}}{{$x = print $x $x}}{{end}}{{end}}\n"
	result := readArchive(t, text)
	equal(t, summary(result), "app: app app/templates/role.yaml:2", "app: gap app:0")
	if !explains(result, "options cannot be explored") {
		t.Errorf("got %v", result.Sources[0].Gaps)
	}
}
