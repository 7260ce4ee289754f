package read

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/gocode"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/markers"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/olm"
)

// An upgrade of a library that a channel uses must read stored releases again.
func TestVersionsNameTheLibrariesThatChannelsImport(t *testing.T) {
	changesNoResult := []string{"github.com/hashicorp/golang-lru/v2", "golang.org/x/text"}
	text, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	module, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		t.Fatal(err)
	}
	for folder, reader := range map[string]channel.Reader{
		"channel/manifest": manifest.Channel, "yamltext": manifest.Channel, "channel/helm": helm.Channel, "channel/kustomize": kustomize.Channel,
		"channel/olm": olm.Channel, "channel/markers": markers.Channel, "channel/gocode": gocode.Channel,
	} {
		version := channel.Version([]channel.Reader{reader})
		for _, imported := range importsOf(t, folder) {
			for _, required := range module.Require {
				used := strings.HasPrefix(imported+"/", required.Mod.Path+"/") && !slices.Contains(changesNoResult, required.Mod.Path)
				if used && !strings.Contains(version, required.Mod.Path+"@") {
					t.Errorf("%s imports %s, and its version is %s", folder, required.Mod, version)
				}
			}
		}
	}
}

func importsOf(t *testing.T, folder string) (imports []string) {
	names, _ := filepath.Glob(folder + "/*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if !strings.HasSuffix(name, "_test.go") {
				imports = append(imports, strings.Trim(spec.Path.Value, `"`))
			}
		}
	}
	if len(imports) == 0 {
		t.Fatalf("%s imports nothing", folder)
	}
	return imports
}

// Stored sources name their channel, and ties would leave the order of sources to chance.
func TestChannelsKeepTheirNamesAndOrder(t *testing.T) {
	matchOrders := map[int]bool{0: true}
	for i, name := range []string{"manifest", "helm", "kustomize", "olm", "markers", "go"} {
		c, known := ChannelNamed(name)
		if !known || c.Precedence != i+1 || matchOrders[c.MatchOrder] {
			t.Errorf("%s is %#v", name, c)
		}
		matchOrders[c.MatchOrder] = true
	}
}
