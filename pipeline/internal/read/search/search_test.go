package search

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func randomText(random *rand.Rand, length int) []byte {
	text := make([]byte, length)
	for i := range text {
		text[i] = "ek :K\n"[random.IntN(6)]
	}
	return text
}

func TestWordsAreFoundWhereTheBytesPackageFindsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		// Long words are rare, so that the search runs over several blocks. Bytes past the end must not count.
		text, word := randomText(random, 200)[:random.IntN(160)], randomText(random, 1+random.IntN(6))
		if len(text) > 0 && random.IntN(2) == 0 {
			clear(text)
			copy(text[random.IntN(len(text)):cap(text)], word)
		}
		var want, got []int
		for i := range text {
			if bytes.HasPrefix(text[i:], word) {
				want = append(want, i)
			}
		}
		for start := range All(text, string(word)) {
			got = append(got, start)
		}
		if !slices.Equal(got, want) || Has(text, "absent", string(word)) != (want != nil) {
			t.Fatalf("%q is in %q at %v, want %v", word, text, got, want)
		}
	}
}

func TestAPatternMatchesAsItsRegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	pattern, whole := NewPattern("ke", `\s*:|K`), regexp.MustCompile(`ke(?:\s*:|K)`)
	for range 2000 {
		text := randomText(random, random.IntN(200))
		var want []int
		for _, match := range whole.FindAllIndex(text, -1) {
			want = append(want, match[0])
		}
		if got := slices.Collect(pattern.Starts(text)); !slices.Equal(got, want) || pattern.Match(text) != (want != nil) {
			t.Fatalf("%q matches at %v, want %v", text, got, want)
		}
	}
}
