// Package svg draws the site's charts and its role graph. Colours and fonts come from the style sheet, by class.
package svg

import (
	"fmt"
	"html"
	"html/template"
	"strings"
)

// drawing collects markup. All text enters it through add, which escapes it.
type drawing struct{ markup strings.Builder }

// add formats like fmt.Sprintf, with every string argument escaped.
func (d *drawing) add(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(&d.markup, format, args...)
}

func (d *drawing) finish() template.HTML { return template.HTML(d.markup.String() + "</svg>") }

// shorten cuts out the middle of a long text, since related names differ at either end.
func shorten(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	head := (most - 1) / 2
	return string(runes[:head]) + "…" + string(runes[len(runes)-(most-1-head):])
}
