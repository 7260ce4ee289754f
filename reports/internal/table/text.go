package table

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

const (
	gutter    = "  "
	narrowest = 12 // a column is not wrapped below this, even if the table then overflows
)

// TerminalWidth returns the number of columns of the terminal that w is, or zero.
func TerminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

func (t *Table) writeText(w io.Writer) error {
	if len(t.Rows) == 0 {
		return nil
	}
	lines := [][]string{escapeRow(t.Columns, Terminal)}
	for _, row := range t.Rows {
		lines = append(lines, escapeRow(row, Terminal))
	}
	width := t.Width
	if width == 0 {
		width = TerminalWidth(w)
	}
	writer := pretty.NewWriter()
	writer.SetStyle(style())
	writer.SuppressTrailingSpaces()
	var configs []pretty.ColumnConfig
	widths := fit(lines, width)
	for i := range widths {
		config := pretty.ColumnConfig{Number: i + 1, Align: text.AlignLeft, AlignHeader: text.AlignLeft}
		if t.isNumeric(i) {
			config.Align, config.AlignHeader = text.AlignRight, text.AlignRight
		}
		configs = append(configs, config)
	}
	writer.SetColumnConfigs(configs)
	for n, line := range lines {
		row := make(pretty.Row, len(line))
		for i, cell := range line {
			row[i] = wrap(cell, widths[i])
		}
		if n == 0 {
			writer.AppendHeader(row)
		} else {
			writer.AppendRow(row)
		}
	}
	_, err := fmt.Fprintln(w, writer.Render())
	return err
}

// style has no frame, which leaves the most room for names and paths.
func style() pretty.Style {
	s := pretty.StyleLight
	s.Format.Header = text.FormatDefault
	s.Options = pretty.Options{SeparateHeader: true, SeparateColumns: true}
	s.Box.PaddingLeft, s.Box.PaddingRight = "", ""
	s.Box.MiddleVertical, s.Box.MiddleSeparator = gutter, gutter
	return s
}

// fit returns the width of each column. It narrows the widest until the table is within limit, unless that is zero.
func fit(lines [][]string, limit int) []int {
	widths := make([]int, len(lines[0]))
	total := len(gutter) * (len(widths) - 1)
	for i := range widths {
		for _, line := range lines {
			widths[i] = max(widths[i], text.StringWidth(line[i]))
		}
		total += widths[i]
	}
	for ; limit > 0 && total > limit && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// wrap breaks a cell into lines, after a space or a separator where it can. It drops nothing but spaces.
func wrap(cell string, width int) string {
	if text.StringWidth(cell) <= width {
		return cell
	}
	var out strings.Builder
	start, used, soft, usedAtSoft := 0, 0, 0, 0
	for i, r := range cell {
		if used+text.RuneWidth(r) > width && r != ' ' {
			if soft <= start {
				soft, usedAtSoft = i, used
			}
			out.WriteString(strings.TrimRight(cell[start:soft], " ") + "\n")
			start, used = soft, used-usedAtSoft
		}
		used += text.RuneWidth(r)
		if strings.ContainsRune(" ,/-._", r) {
			soft, usedAtSoft = i+1, used
		}
	}
	return out.String() + strings.TrimRight(cell[start:], " ")
}
