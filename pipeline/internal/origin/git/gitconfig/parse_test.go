package gitconfig

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var samples = []string{
	"",
	"[core]\n\tbare = true\n\tflag\n\tempty =\n",
	"\ufeff[Core]\r\n\tExcludesFile = ~/a b \r\n",
	"[branch.Old]\nremote = origin",
	"[core] bare = true ; comment\n[a][b]c=d#e\n",
	"[url \"https://Example.test/a.b\"]\ninsteadOf = x:\n",
	"[a \"q\\\"\\\\\\z]\"]\nb = \" #; \"c\"\" \\t\\n\\b\\\\\\\"\n",
	"[a \"\"]\nb = one \\\n two\\",
	"[a]\nb = caf\xe9 é\n",
	"[a\n", "[]\n", "[a \"b\" ]\n", "[a \"b\n\"]\n", "[a]\n1b = c\n", "[a]\nb_c = d\n", "[a]\nb # c\n",
	"[a]\nb = \"c\n", "[a]\nb = C:\\dir\n",
}

func TestParseAgreesWithGit(t *testing.T) {
	// A lone tab is left out: inside a value, old versions of git turn it into a space.
	pieces := []string{"\n", "\n", "\r\n", "\nk=", "\nK-2 = ", "[s]", `[s "T.u"]`, "[s.T]", "v", "v", " ", `"`, `""`, `\`, `\n`, "#", ";", "="}
	texts := slices.Clone(samples)
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := "[a]\nk="
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		texts = append(texts, text)
	}
	for _, text := range texts {
		dir := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "git", "config", "--file", write(t, dir, "config", text), "--list", "--null")
		cmd.Dir = dir
		listed, gitErr := cmd.Output()
		var want Config
		for entry := range strings.FieldsFuncSeq(string(listed), func(r rune) bool { return r == 0 }) {
			name, value, _ := strings.Cut(entry, "\n")
			want = append(want, setting{parseKey(name), value})
		}
		got, err := parse(text)
		if (err == nil) != (gitErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%q:\nours %q, %v\ngit  %q, %v", text, got, err, want, gitErr)
		}
	}
}

func TestMalformedLinesAreSkipped(t *testing.T) {
	config, err := parse("[a]\nb = 1\nc = \"secret\nd = 2\n[broken\nb = 3\n[e]\nf = 4\n")
	if err == nil || err.Error() != "line 3 is malformed" {
		t.Errorf("error %v", err)
	}
	if got := config.Get("a.b") + config.Get("a.c") + config.Get("a.d") + config.Get("e.f"); got != "124" {
		t.Errorf("%q", config)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if config, _ := parse(text + "\n\n[last]\nkey = value"); config.Get("last.key") != "value" {
			t.Errorf("what follows %q is lost", text)
		}
	})
}
