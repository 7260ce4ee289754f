package yamltext

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAFieldsLineIsTheOneThatTheParserGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := []string{"kind: Role\n", "kind:\n  Role\n", "# kind: Pod\n", "\n", "a:\n  kind: Pod\n", "b: |\n  kind: Pod\n",
		"kinds: []\r\n", "c:\n- kind: User\n"}
	for range 2000 {
		var text strings.Builder
		for range random.IntN(6) {
			text.WriteString(lines[random.IntN(len(lines))])
		}
		if strings.Contains(text.String(), "kind:\n") && strings.Contains(text.String(), "kind: Role") {
			continue // FieldLine may name either
		}
		node := Positions([]byte(text.String()))
		if got, want := node.FieldLine("kind"), node.Field("kind").Line(node.Line(1)); got != want {
			t.Fatalf("the kind of %q is on line %d, want %d", text.String(), got, want)
		}
	}
}

func TestPositionsKeepNoPartOfTheirText(t *testing.T) {
	text := []byte("a: 1\nb: 2\n")
	node := Positions(text)
	clear(text)
	if got := node.Field("b").Line(0); got != 2 {
		t.Errorf("b is on line %d, want 2", got)
	}
}
