package verifydoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits are far above real pages, and keep the time for any input to seconds.
const (
	maxPageSize    = 8 << 20
	maxLineSize    = 64 << 10
	maxPermissions = 200_000
	maxHeadings    = 20_000
	maxColumns     = 100
	maxNesting     = 100
	maxBrackets    = 200 // in one line or cell; past it, markup is read as text
)

// invisible is what editors and browsers leave in copied text.
var invisible = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u00a0", " ", "\u202f", " ")

// nestingSign opens a quote or a list item.
var nestingSign = regexp.MustCompile(`^(?:\s{4}|\s*(?:>|[-*+]\s|\d+[.)]\s))`)

// colourCode comes with text that was saved from a terminal.
var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// lineError is a reason to refuse a page, with the line that caused it.
type lineError struct {
	line int
	error
}

// decode returns the lines of a page without trailing spaces, whatever its line ends.
func decode(page io.Reader) ([]string, error) {
	content, err := io.ReadAll(io.LimitReader(page, maxPageSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxPageSize {
		return nil, fmt.Errorf("the page is over the limit of %d MiB", maxPageSize>>20)
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("the page is not text, or is UTF-16 without a byte order mark; " +
			"save it as Markdown or plain text in UTF-8")
	}
	// Invalid UTF-8 is most likely a bullet or a no-break space in a Windows code page, so it becomes a space.
	lines := strings.Split(invisible.Replace(strings.ToValidUTF8(string(content), " ")), "\n")
	for i, line := range lines {
		if len(line) > maxLineSize {
			return nil, &lineError{i + 1, fmt.Errorf("the line is over the limit of %d KiB", maxLineSize>>10)}
		}
		lines[i] = strings.TrimRight(colourCode.ReplaceAllString(line, ""), " \t")
		if tooDeep(lines[i]) {
			return nil, &lineError{i + 1, fmt.Errorf("the line is nested past the limit of %d levels", maxNesting)}
		}
	}
	return lines, nil
}

func tooDeep(line string) bool {
	for range maxNesting + 1 {
		sign := nestingSign.FindString(line)
		if sign == "" {
			return false
		}
		line = line[len(sign):]
	}
	return true
}
