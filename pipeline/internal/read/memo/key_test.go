package memo

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

func TestKeysKeepBoundaries(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") {
		t.Error("two inputs have one key")
	}
}

type sample struct {
	A, B    string              `json:",omitempty"`
	Flag    bool                `json:",omitempty"`
	Int     int                 `json:",omitempty"`
	Uint    uint8               `json:",omitempty"`
	Float   float64             `json:",omitempty"`
	List    []string            `json:",omitempty"`
	Map     map[string][]string `json:",omitempty"`
	Any     any                 `json:",omitempty"`
	Next    *sample             `json:",omitempty"`
	Parts   []sample            `json:",omitempty"`
	Ignored int                 `json:"-"`
}

// randomSample draws from few values, so that many samples are equal or nearly so.
func randomSample(r *rand.Rand) (s sample) {
	word := func() string { return []string{"", "\x00", "\x01", "A", "\x01A"}[r.IntN(5)] }
	edits := []func(){
		func() { s.A = word() },
		func() { s.B = word() },
		func() { s.Flag = true },
		func() { s.Int = r.IntN(3) - 1 },
		func() { s.Uint = uint8(r.UintN(3)) },
		func() { s.Float = float64(r.IntN(3)) / 2 },
		func() { s.List = append(s.List, word()) },
		func() { s.List, s.Map = []string{}, map[string][]string{} },
		func() { s.Map = map[string][]string{word(): {word()}, word(): {word(), ""}} },
		func() { s.Any = []any{"", "1", 0, 1, true, false}[r.IntN(6)] },
		func() { s.Next = new(randomSample(r)) },
		func() { s.Parts = append(s.Parts, randomSample(r)) },
		func() { s.Ignored = r.Int() },
	}
	for range r.IntN(4) {
		edits[r.IntN(len(edits))]()
	}
	return s
}

func TestKeyOfTellsApartExactlyWhatJSONDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	keys, texts := map[string]Key{}, map[Key]string{}
	for range 30_000 {
		s := randomSample(r)
		encoded, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		text, key := string(encoded), KeyOf(s)
		if other, seen := keys[text]; seen && other != key {
			t.Fatalf("%s has two keys", text)
		}
		if other, seen := texts[key]; seen && other != text {
			t.Fatalf("%s and %s have one key", text, other)
		}
		keys[text], texts[key] = key, text
	}
}

func TestKeyOfGoesByTheFieldsThatAreSet(t *testing.T) {
	type before struct{ name string }
	type after struct{ added, name string }
	if KeyOf(before{"a"}) != KeyOf(after{name: "a"}) {
		t.Error("a new field that is not set changes the key")
	}
	if KeyOf(before{"a"}) == KeyOf(before{"b"}) || KeyOf(before{"a"}) == KeyOf(after{added: "a"}) {
		t.Error("two values have one key")
	}
}

func TestKeyOfTakesNoTextForOtherFields(t *testing.T) {
	type pair struct {
		N uint
		Z string
	}
	// Each is how the fields of the other value could be spelt.
	for _, text := range []string{"\x01N\x01\x01t", "\x01N\x05\x01Z\x01t"} {
		if KeyOf(pair{Z: text}) == KeyOf(pair{5, "t"}) {
			t.Errorf("%q has the key of two fields", text)
		}
	}
}
