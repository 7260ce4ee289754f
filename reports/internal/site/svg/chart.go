package svg

import (
	"fmt"
	"html/template"
	"strings"
)

// Point is the value of one release.
type Point struct {
	Tag, Href string
	Value     int
	// Partial is set when the release has gaps, so that the true value may be higher.
	Partial bool
}

// plot is the area in which points are drawn, each in a slot of equal width, on a scale from zero to ceiling.
type plot struct {
	left, top, width, height float64
	points                   []Point
	ceiling                  int
}

// Sparkline draws a small line without axes, oldest point first.
func Sparkline(what string, points []Point) template.HTML {
	if len(points) == 0 {
		return ""
	}
	p := plot{1, 4, 112, 22, points, max(highest(points), 1)}
	var d drawing
	d.add(`<svg class="spark" viewBox="0 0 118 28" role="img"><title>%s</title>`, describe(what, points))
	p.line(&d)
	d.add(`<circle class="dot" cx="%.1f" cy="%.1f" r="2.5"/>`, p.x(len(points)), p.y(points[len(points)-1].Value))
	return d.finish()
}

// Chart draws a step line with axes, oldest point first. Each point links to its release.
func Chart(what string, points []Point) template.HTML {
	if len(points) == 0 {
		return ""
	}
	p := plot{36, 8, 318, 108, points, roundUp(highest(points))}
	var d drawing
	d.add(`<svg class="chart" viewBox="0 0 360 146" role="img" aria-label="%s">`, describe(what, points))
	for _, value := range []int{0, p.ceiling / 2, p.ceiling} {
		d.add(`<path class="grid" d="M%.0f %.1fh%.0f"/><text x="%.0f" y="%.1f" text-anchor="end">%d</text>`,
			p.left, p.y(value), p.width, p.left-6, p.y(value)+4, value)
	}
	p.line(&d)
	d.add(`<text x="%.0f" y="141" text-anchor="end">%s</text>`, p.left+p.width, shorten(points[len(points)-1].Tag, 22))
	if len(points) > 1 {
		d.add(`<text x="%.0f" y="141">%s</text>`, p.left, shorten(points[0].Tag, 22))
	}
	slot := p.width / float64(len(points))
	for i, point := range points {
		note := ""
		if point.Partial {
			note = ", with gaps"
			d.add(`<path class="partial" d="M%.1f 123h%.1f"/>`, p.x(i), slot)
		}
		// The changelog offers the same links to the keyboard, without hundreds of stops in each chart.
		d.add(`<a href="%s" tabindex="-1"><rect x="%.1f" y="%.0f" width="%.1f" height="%.0f">`+
			`<title>%s: %d%s</title></rect></a>`,
			point.Href, p.x(i), p.top, slot, p.height, point.Tag, point.Value, note)
	}
	return d.finish()
}

func (p plot) line(d *drawing) {
	var steps strings.Builder
	fmt.Fprintf(&steps, "M%.1f %.1f", p.left, p.y(p.points[0].Value))
	for i := 1; i < len(p.points); i++ {
		if p.points[i].Value != p.points[i-1].Value {
			fmt.Fprintf(&steps, "H%.1fV%.1f", p.x(i), p.y(p.points[i].Value))
		}
	}
	fmt.Fprintf(&steps, "H%.1f", p.x(len(p.points)))
	d.add(`<path class="area" d="%sV%.1fH%.1fz"/><path class="line" d="%s"/>`,
		steps.String(), p.y(0), p.left, steps.String())
}

func (p plot) x(slot int) float64 { return p.left + p.width*float64(slot)/float64(len(p.points)) }

func (p plot) y(value int) float64 { return p.top + p.height*(1-float64(value)/float64(p.ceiling)) }

func describe(what string, points []Point) string {
	first, last := points[0], points[len(points)-1]
	return fmt.Sprintf("%s: from %d in %s to %d in %s, at most %d",
		what, first.Value, first.Tag, last.Value, last.Tag, highest(points))
}

func highest(points []Point) (most int) {
	for _, point := range points {
		most = max(most, point.Value)
	}
	return most
}

// roundUp returns a round number, at least value, whose half is whole.
func roundUp(value int) int {
	for scale := 1; ; scale *= 10 {
		for _, step := range []int{2, 3, 4, 5, 6, 8, 10, 12, 16} {
			if step*scale >= value && step*scale%2 == 0 {
				return step * scale
			}
		}
	}
}
