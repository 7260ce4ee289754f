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
	narrowest = 12 // a column is not wrapped below this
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
	if limit > 0 && total(widths) > limit && len(widths) > 2 {
		return writeRecords(w, rows, limit)
	}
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

// writeRecords is for a table with too many columns to fit. Each row becomes a block with a line for each value.
func writeRecords(w io.Writer, rows [][]string, limit int) error {
	widths := []int{displayWidth(slices.MaxFunc(rows[0], func(a, b string) int { return displayWidth(a) - displayWidth(b) })), 0}
	widths[1] = max(narrowest, limit-total(widths))
	out := bufio.NewWriter(w)
	for n, row := range rows[1:] {
		if n > 0 {
			_ = out.WriteByte('\n')
		}
		for i, cell := range row {
			if cell != "" {
				writeRow(out, []string{rows[0][i], cell}, widths, []bool{false, false})
			}
		}
	}
	return out.Flush()
}

// total returns the width of a table with these columns.
func total(widths []int) int {
	sum := gutter * (len(widths) - 1)
	for _, width := range widths {
		sum += width
	}
	return sum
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
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
	}
	for over := total(widths) - limit; limit > 0 && over > 0 && slices.Max(widths) > narrowest; over-- {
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
