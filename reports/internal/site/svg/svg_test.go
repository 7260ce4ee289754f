package svg

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const hostile = `system:a/b "c" <d> & </svg>`

type box struct{ x, y, width, height float64 }

func TestNamesStayText(t *testing.T) {
	points := []Point{{Tag: hostile, Href: hostile, Value: 3, Partial: true}}
	role := Role{Name: hostile, Href: hostile, Group: hostile, Class: hostile, Size: hostile, Detail: hostile}
	for name, markup := range map[string]template.HTML{
		"sparkline": Sparkline(hostile, points),
		"chart":     Chart(hostile, points),
		"graph":     Graph([]Role{role, role}, []Subject{{hostile, hostile, []Edge{{0, true, hostile}}}}),
	} {
		if text, _, _ := read(t, markup); !strings.Contains(text, hostile) {
			t.Errorf("%s lost the name: %s", name, markup)
		}
	}
}

func TestChartScale(t *testing.T) {
	for value, want := range map[int]int{0: 2, 1: 2, 3: 4, 13: 16, 17: 20, 93: 100, 215: 300, 538: 600, 1598: 1600} {
		if got := roundUp(value); got != want {
			t.Errorf("roundUp(%d) = %d, want %d", value, got, want)
		}
	}
	// From the axis at 116 to the top at 8, half-way between 36 and 354.
	if got := Chart("n", []Point{{Value: 0}, {Value: 100}}); !strings.Contains(string(got), `class="line" d="M36.0 116.0H195.0V8.0H354.0"`) {
		t.Errorf("wrong line in %s", got)
	}
	if got := Sparkline("n", []Point{{Value: 0}}); strings.Contains(string(got), "NaN") {
		t.Errorf("no scale for zero: %s", got)
	}
}

func TestBoxesOfAGraphNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		roles := make([]Role, 1+random.IntN(30))
		for i := range roles {
			roles[i].Group = fmt.Sprint(i / 7)
		}
		subjects := make([]Subject, random.IntN(20))
		for i := range subjects {
			for range 1 + random.IntN(3) {
				subjects[i].Edges = append(subjects[i].Edges, Edge{Role: random.IntN(len(roles))})
			}
		}
		_, view, boxes := read(t, Graph(roles, subjects))
		if len(boxes) != len(roles)+len(subjects) {
			t.Fatalf("%d boxes for %d roles and %d subjects", len(boxes), len(roles), len(subjects))
		}
		for i, a := range boxes {
			overlaps := func(b box) bool {
				return a.x < b.x+b.width && b.x < a.x+a.width && a.y < b.y+b.height && b.y < a.y+a.height
			}
			if slices.ContainsFunc(boxes[:i], overlaps) || a.y < 0 || a.y+a.height > view.height || a.x+a.width > view.width {
				t.Fatalf("box %v is out of place among %v in %v", a, boxes, view)
			}
		}
	}
}

// read parses strict XML, and returns its text, its view box and its rectangles.
func read(t *testing.T, markup template.HTML) (text string, view box, boxes []box) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(string(markup)))
	var at box
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text, view, boxes
		} else if err != nil {
			t.Fatalf("%v in %s", err, markup)
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			if token.Name.Local == "g" {
				at = box{}
			}
			for _, attribute := range token.Attr {
				scan := func(name, format string, into ...any) {
					if attribute.Name.Local == name {
						_, _ = fmt.Sscanf(attribute.Value, format, into...)
					}
				}
				scan("viewBox", "0 0 %f %f", &view.width, &view.height)
				scan("transform", "translate(%f %f)", &at.x, &at.y)
				scan("x", "%f", &at.x)
				scan("y", "%f", &at.y)
				scan("width", "%f", &at.width)
				scan("height", "%f", &at.height)
			}
			if token.Name.Local == "rect" {
				boxes = append(boxes, at)
			}
		}
	}
}
