package verifydoc

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	blockParser  = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	inlineParser = parser.NewParser(parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...))

	breakTag = regexp.MustCompile(`(?i)^</?(?:br|li|p)\b`)
	// Any other tag is a placeholder, as in <cluster-name>.
	styleTag      = regexp.MustCompile(`(?i)^<(?:!--|/?(?:a|b|i|u|em|strong|code|tt|kbd|span|div|ul|ol|sup|sub|small|details|summary|h[1-6])[\s/>])`)
	linkReference = regexp.MustCompile(`\[\^\w+\]|\]\[[\w -]*\]`)
)

// blocks holds the headings and hidden lines that a Markdown parser finds, by line number. Tables and lists are read
// line by line instead, since those copied from a browser or joined by hand are often not valid Markdown.
type blocks struct {
	headings map[int]*heading
	hidden   map[int]bool // fenced code and comments
}

// phrase is text as a reader sees it.
type phrase struct {
	plain string
	codes []string // the code spans, which are in plain too
}

func parseBlocks(lines []string) blocks {
	source := []byte(strings.Join(lines, "\n"))
	starts := make([]int, len(lines))
	for i := 1; i < len(lines); i++ {
		starts[i] = starts[i-1] + len(lines[i-1]) + 1
	}
	lineAt := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i
	}
	o := blocks{map[int]*heading{}, map[int]bool{}}
	hide := func(segments ...text.Segment) {
		for _, segment := range segments {
			o.hidden[lineAt(segment.Start)] = true
		}
	}
	_ = ast.Walk(blockParser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		segments := node.Lines().Sliced(0, node.Lines().Len())
		switch n := node.(type) {
		case *ast.Heading:
			// A heading of several lines is really a table or a list above a horizontal rule.
			if len(segments) == 1 {
				line := lineAt(segments[0].Start)
				title := inline(string(segments[0].Value(source)))
				o.headings[line] = &heading{phrase: title, level: n.Level, line: line}
			}
		case *ast.FencedCodeBlock:
			hide(segments...)
		case *ast.HTMLBlock:
			if n.HTMLBlockType == ast.HTMLBlockType2 {
				hide(segments...)
				if n.HasClosure() {
					hide(n.ClosureLine)
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return o
}

// inline takes the markup off one line or cell.
func inline(markdown string) phrase {
	markdown = strings.TrimSpace(markdown)
	if !strings.ContainsAny(markdown, "`*_[<\\&") || strings.Count(markdown, "[") > maxBrackets {
		return phrase{plain: markdown}
	}
	source := []byte(markdown)
	var plain strings.Builder
	var codes []string
	root := inlineParser.Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if n, ok := node.(*ast.Emphasis); ok && isWildcardPair(n, source) {
			plain.WriteString("*")
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeSpan:
			var code strings.Builder
			for child := n.FirstChild(); child != nil; child = child.NextSibling() {
				if t, ok := child.(*ast.Text); ok {
					code.Write(t.Value(source))
				}
			}
			plain.WriteString(code.String())
			codes = append(codes, code.String())
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			plain.WriteString(string(util.UnescapePunctuations([]byte(html.UnescapeString(string(n.Value(source)))))))
		case *ast.AutoLink:
			plain.WriteString("<" + string(n.Label(source)) + ">")
		case *ast.RawHTML:
			if tag := string(n.Segments.Value(source)); breakTag.MatchString(tag) {
				plain.WriteString(" ")
			} else if !styleTag.MatchString(tag) {
				plain.WriteString(tag)
			}
		}
		return ast.WalkContinue, nil
	})
	result := plain.String()
	if !strings.Contains(result, `"`) && len(codes) == 0 {
		result = linkReference.ReplaceAllString(result, "")
	}
	return phrase{strings.TrimSpace(result), codes}
}

// isWildcardPair tells the stars of "/api/*, /apis/*", which Markdown pairs up, from emphasis that was meant.
func isWildcardPair(n *ast.Emphasis, source []byte) bool {
	first, ok := n.FirstChild().(*ast.Text)
	if !ok || n.Level != 1 || first.Segment.Start == 0 || source[first.Segment.Start-1] != '*' {
		return false
	}
	r, _ := utf8.DecodeRune(source[first.Segment.Start:])
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '(' && r != '{'
}
