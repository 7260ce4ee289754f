package yamltext

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

func TestWhatIsHiddenIsWhatThePatternMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	parts := []string{"{{", "}}", "{", "}", "%", "{%", "%}", "<%", "%>", "<", ">", "$", "AB", "zqph", "z", "\n"}
	pattern := regexp.MustCompile(placeholder.Template + `|zqph`)
	for range 5000 {
		var text []byte
		for range random.IntN(12) {
			text = append(text, parts[random.IntN(len(parts))]...)
		}
		var want [][2]int
		for _, span := range pattern.FindAllIndex(text, -1) {
			want = append(want, [2]int(span))
		}
		if got := spansToHide(text); !slices.Equal(got, want) {
			t.Fatalf("of %q, %v is hidden, want %v", text, got, want)
		}
	}
}
