package markers

import (
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	usual = " config/rbac/role.yaml"
	// byPackage is the result when no command can be resolved.
	byPackage = "api  api, op/ctl  op/ctl, pkg/a  pkg/a, pkg/b  pkg/b"
)

var runTests = []struct{ name, files, want string }{
	{"scaffold", "-- Makefile --\nm: gen ## Help\n\t@$(GEN) rbac:roleName=r crd paths=\"./...\" output:crd:dir=x\n", "Makefile:r" + usual + " api op/ctl pkg/a pkg/b"},
	{"continued", "-- Makefile --\nm:\n\t$(GEN) \\\n\t\trbac:roleName=r,fileName=r.yaml\\\n\t\tpaths=./api paths=./pkg/a output:rbac:dir=out\n", "Makefile:r out/r.yaml api pkg/a"},
	{"CRLF", "-- Makefile --\nm:\r\n\tgen rbac:roleName=r \\\r\n\tpaths=./api\r\n", "Makefile:r" + usual + " api"},
	{"braces", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths={./api,./pkg/b} output:stdout\n", "Makefile:r  api pkg/b"},
	{"shell braces", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=./pkg/{a,b}/...\n", "Makefile:r" + usual + " pkg/a pkg/b"},
	{"semicolons", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths='./api;./pkg/b'\n", "Makefile:r" + usual + " api pkg/b"},
	{"import path", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=example.test/kiln/...\n", "Makefile:r" + usual + " api pkg/a pkg/b, op/ctl  op/ctl"},
	{"cd", "-- Makefile --\nm:\n\t(cd op && gen rbac:roleName=o paths=./...); gen rbac:roleName=r paths=./api\n",
		"Makefile:o op/config/rbac/role.yaml op/ctl, Makefile:r" + usual + " api"},
	{"variables", "-- Makefile --\nR ?= r\nR ?= s\nP = ./api\nP += $(CURDIR)/${D}\nD := pkg/a\nm:\n\tgen rbac:roleName=$R $(P:%=paths=%)\n",
		"Makefile:r" + usual + " api pkg/a"},
	{"conditional", "-- Makefile --\nT ?= a\nifeq ($(T), b)\n\tR=b\nelse ifdef T\n\tR=a\nelse\nR=c\nendif\nm:\nifneq ($(T),a)\n\tgen rbac:roleName=x paths=./api\nendif\n\tgen rbac:roleName=$(R) paths=./api\n",
		"Makefile:a" + usual + " api"},
	{"pattern rule", "-- Makefile --\ndir = ./pkg/$(1)\n$(addprefix m-,a b): m-%: gen\n\tgen rbac:roleName=$* paths=$(call dir,$*) output:rbac:artifacts:config=$*\n",
		"Makefile:a a/role.yaml pkg/a, Makefile:b b/role.yaml pkg/b"},
	{"define", "-- Makefile --\ndefine gen\necho hi\ngen rbac:roleName=$(1) paths=./api\nendef\nm:\n\t$(call gen,r)\n", "Makefile:r" + usual + " api"},
	{"go list", "-- Makefile --\nP := {$(shell go list ./... | grep -v /b | tr '\\n' ',')}\nm:\n\tgen rbac:roleName=r paths=\"$(P)\"\n",
		"Makefile:r" + usual + " api pkg/a, op/ctl  op/ctl"},
	{"include", "-- Makefile --\nR = r\ninclude make/gen.mk Makefile\n-- make/gen.mk --\nm:\n\tgen rbac:roleName=$(R) paths=./api\n", "make/gen.mk:r" + usual + " api"},
	{"namesakes", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=./api\n\tgen rbac:roleName=r paths=./api\n\tgen rbac:roleName=r paths=./pkg/a output:dir=a\n",
		"Makefile:r" + usual + " api, Makefile:r:a/role.yaml a/role.yaml pkg/a"},
	{"nested module", "-- op/Makefile --\nm:\n\tgen rbac:roleName=o paths=./...\n", "op/Makefile:o op/config/rbac/role.yaml op/ctl, api  api, pkg/a  pkg/a, pkg/b  pkg/b"},
	{"script", "-- hack/gen.sh --\nROOT=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd)\npushd $ROOT/pkg >/dev/null\n\"$GEN\" rbac:roleName=${ROLE:-r} paths=./a\n",
		"hack/gen.sh:r pkg/config/rbac/role.yaml pkg/a"},
	{"script that does not parse", "-- gen.sh --\nfi; esac )\nif [[ $A ]]; then gen rbac:roleName=r paths=./api; else\necho \"open\n", "gen.sh:r" + usual + " api"},
	{"inside a longer quote", "-- gen.sh --\ndocker run image bash -c \"\n  gen rbac:roleName=r paths=./api\"\n", "gen.sh:r" + usual + " api"},
	{"here-document", "-- gen.sh --\nbash <<EOF\ngen rbac:roleName=r paths=./api\nEOF\n", "gen.sh:r" + usual + " api"},
	{"case", "-- gen.sh --\ncase $1 in\n  a|b) gen rbac:roleName=r paths=./api ;; # caf\xe9\nesac\n", "gen.sh:r" + usual + " api"},
	{"redirections", "-- gen.sh --\ncd `dirname pkg/a` >/dev/null 2>&1\ngen rbac:roleName=r paths=./a> log\n", "gen.sh:r pkg/config/rbac/role.yaml pkg/a"},
	{"process substitution", "-- gen.sh --\ndiff a <(gen rbac:roleName=r paths=./api output:stdout)\n", "gen.sh:r  api"},
	{"quotes and fields", "-- gen.sh --\nP='paths=./api  paths=./pkg/a'\nexport Q=$P\n~/gen rbac:roleName=\"r\"'s'\\t $Q\n", "gen.sh:rst" + usual + " api pkg/a"},
	{"undefined variables", "-- Makefile --\nm:\n\t$(ENV) $(GEN) $(FLAGS) rbac:roleName=r paths=./api $${$(X)} $(REDIRECT)\n", "Makefile:r" + usual + " api"},
	{"named after the checkout", "-- Makefile --\nm:\n\tgen rbac:roleName=$(notdir $(CURDIR)) paths=$(CURDIR)/api\n", "Makefile:<repository>" + usual + " api"},
	{"a path that does not parse", "-- gen.sh --\ngen rbac:roleName=r paths=./api paths=${a b}\n", byPackage},
	{"a computed path", "-- gen.sh --\nP=./api/x\ngen rbac:roleName=r paths=./pkg/a paths=${P%/*}\n", byPackage},
	{"the script's arguments", "-- gen.sh --\ngen rbac:roleName=r \"$@\"\n", byPackage},
	{"endless nesting", "-- gen.sh --\ngen rbac:roleName=r paths=" + strings.Repeat("$(", 100_000) + "\n", byPackage},
	{"endless mistakes", "-- gen.sh --\ngen rbac:roleName=r paths=./api\n" + strings.Repeat("${a b} ", 100_000) + "\ngen rbac:roleName=s paths=./pkg/a\n",
		"gen.sh:r" + usual + " api, op/ctl  op/ctl, pkg/a  pkg/a, pkg/b  pkg/b"},
	{"endless substitutions", "-- gen.sh --\ngen rbac:roleName=r " + strings.Repeat("$(a) ", 500_000) + "paths=$PWD\n", byPackage},
	{"go:generate", "-- pkg/gen.go --\npackage pkg\n//go:generate go run gen rbac:roleName=r paths=../api output:rbac:dir=../out\n", "pkg/gen.go:r out/role.yaml api"},
	{"commented out", "-- Makefile --\nm:\n#\tgen rbac:roleName=r paths=./api\n\t# gen rbac:roleName=r paths=./api\n\techo gen rbac:roleName=r paths=./api\n", byPackage},
	{"unknown paths", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=$(shell find .)\n\tgen rbac:roleName=s $(PATHS)\n", byPackage},
	{"one of two unknown", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=./pkg/...\n\tgen rbac:roleName=$(X) paths=./api\n", "Makefile:r" + usual + " pkg/a pkg/b, api  api, op/ctl  op/ctl"},
	{"outside", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=../...\n", byPackage},
	{"endless variable", "-- Makefile --\nA = $(A)$(A)$(A)\nm:\n\tgen rbac:roleName=r paths=$(A)\n", byPackage},
	{"too many runs", "-- gen.sh --\n" + strings.Repeat("gen rbac:roleName=r paths=./api\n", maxRuns+1), byPackage},
	{"endless braces", "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=" + strings.Repeat("{a,b}", 60) + "\n", byPackage},
}

func TestRuns(t *testing.T) {
	base := "-- go.mod --\nmodule example.test/kiln\n-- op/go.mod --\nmodule example.test/op\n" + marked("api") + marked("pkg/a") + marked("pkg/b") + marked("op/ctl")
	for _, test := range runTests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, source := range readArchive(t, base+test.files).Sources {
				for _, role := range source.Roles {
					line := source.Name + " " + source.Output
					for _, rule := range role.Rules {
						line += " " + rule.Resources[0]
					}
					got = append(got, line)
				}
			}
			// The nested module has no command of its own in most cases, so it goes by package.
			want := strings.Split(test.want, ", ")
			if !strings.Contains(test.want, "op/ctl") {
				want = append(want, "op/ctl  op/ctl")
			}
			expect(t, got, want...)
		})
	}
}

func TestPathInAnotherRepositoryIsAGap(t *testing.T) {
	result := readArchive(t, "-- Makefile --\nm:\n\tgen rbac:roleName=r paths=./api paths=example.test/other/...\n"+marked("api"))
	expect(t, summary(result), "ClusterRole/r: get api", "Makefile:r: partial ClusterRole/r", "gap Makefile:2")
}

func FuzzCommands(f *testing.F) {
	for _, test := range runTests {
		_, text, _ := strings.Cut(test.files, " --\n")
		f.Add(text[:min(len(text), 1000)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		const code = "package a\n\n// +kubebuilder:rbac:groups=core,resources=pods,verbs=get\n"
		result := readFiles(t, map[string]string{"Makefile": text, "gen.sh": text, "api/a.go": code})
		if len(result.Markers) != 1 || (result.Markers[0].Ignored == "") != (len(channeltest.Permissions(rolesOf(result))) > 0) {
			t.Errorf("the marker is neither in a role nor ignored: %+v", result)
		}
		names := map[string]bool{}
		for _, s := range result.Sources {
			if names[s.Name] || !isKnown(s.Name+s.Output) || strings.HasPrefix(s.Output, "../") {
				t.Errorf("bad source %q with output %q", s.Name, s.Output)
			}
			names[s.Name] = true
		}
	})
}

func readFiles(t *testing.T, files map[string]string) channel.Result {
	t.Helper()
	var b tree.Builder
	for name, text := range files {
		b.Add(name, tree.File, []byte(text))
	}
	return channeltest.Read(t, Channel, channeltest.Release(b.Tree()))
}
