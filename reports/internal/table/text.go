package table

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

const (
	gutter    = 2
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

// writeText draws no frame, which leaves the most room for names and paths.
func (t *Table) writeText(w io.Writer) error {
	if len(t.Rows) == 0 {
		return nil
	}
	rows := [][]string{escapeRow(t.Columns, Terminal)}
	for _, row := range t.Rows {
		rows = append(rows, escapeRow(row, Terminal))
	}
	limit := t.Width
	if limit == 0 {
		limit = TerminalWidth(w)
	}
	widths := fit(rows, limit)
	rule := make([]string, len(widths))
	numeric := make([]bool, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("─", width)
		numeric[i] = t.isNumeric(i)
	}
	out := bufio.NewWriter(w)
	for _, row := range slices.Insert(rows, 1, rule) {
		writeRow(out, row, widths, numeric)
	}
	return out.Flush()
}

// writeRow writes as many lines as the longest cell needs, and empties cells. Flush reports any error.
func writeRow(out *bufio.Writer, cells []string, widths []int, rightAligned []bool) {
	for more := true; more; {
		more = false
		blanks := 0
		for i, width := range widths {
			var line string
			line, cells[i] = cutLine(cells[i], width)
			more = more || cells[i] != ""
			spare := max(0, width-displayWidth(line))
			if rightAligned[i] {
				blanks += spare
				spare = 0
			}
			if line != "" {
				_, _ = out.WriteString(strings.Repeat(" ", blanks))
				_, _ = out.WriteString(line)
				blanks = 0
			}
			blanks += spare + gutter
		}
		_ = out.WriteByte('\n')
	}
}

// fit returns the width of each column. It narrows the widest until the table is within limit, unless that is zero.
func fit(rows [][]string, limit int) []int {
	widths := make([]int, len(rows[0]))
	total := gutter * (len(widths) - 1)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
		total += widths[i]
	}
	for ; limit > 0 && total > limit && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// cutLine takes one line off a cell, between words or path segments where it can. It drops nothing but a space.
func cutLine(cell string, width int) (line, rest string) {
	if displayWidth(cell) <= width {
		return cell, ""
	}
	end, used := 0, 0
	for end < len(cell) {
		character, _, columns, _ := uniseg.FirstGraphemeClusterInString(cell[end:], -1)
		used += columns
		if used > width && end > 0 {
			break
		}
		end += len(character)
	}
	if !strings.HasPrefix(cell[end:], " ") {
		for _, separators := range []string{" ,/", "-._"} {
			if i := strings.LastIndexAny(cell[:end], separators); i >= end/3 {
				end = i + 1
				break
			}
		}
	}
	return strings.TrimSuffix(cell[:end], " "), strings.TrimPrefix(cell[end:], " ")
}

// displayWidth skips grapheme segmentation for ASCII, which nearly every cell is.
func displayWidth(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}
