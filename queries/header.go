package queries

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var parameterLine = regexp.MustCompile(`^:([a-z_]+)(?: \(([^)]*)\))?(?: +(.*))?$`)

// commonHelp describes the parameters that mean the same in every report, so that headers need not.
var commonHelp = map[string]string{
	"component":   "only this component",
	"tag":         "this release instead of the latest",
	"role":        "only the role of this name, authored or installed",
	"history":     "every release instead of the latest",
	"prereleases": "prereleases and branches too",
	"implied":     "also the findings that only follow from a wildcard",
	"unshipped":   "also what does not count, such as tests and examples",
}

func parse(name, text string) (Report, error) {
	r := Report{Name: name, body: strings.ReplaceAll(text, "\r\n", "\n")}
	var prose []string
	for number := 1; strings.HasPrefix(r.body, "--"); number++ {
		var line string
		line, r.body, _ = strings.Cut(r.body, "\n")
		line = strings.TrimPrefix(line[len("--"):], " ")
		if columns, ok := strings.CutPrefix(line, "sections: "); ok {
			r.Sections = strings.Split(columns, ", ")
		} else if reads, ok := strings.CutPrefix(line, "reads: "); ok {
			r.Reads = Reads(reads)
			if !slices.Contains([]Reads{ReadsRelease, ReadsHistory, ReadsLedger}, r.Reads) {
				return Report{}, fmt.Errorf("line %d: a report reads release, history or ledger", number)
			}
		} else if strings.HasPrefix(line, ":") {
			p, err := parseParameter(line)
			if err != nil {
				return Report{}, fmt.Errorf("line %d: %w", number, err)
			}
			r.Parameters = append(r.Parameters, p)
		} else {
			prose = append(prose, line)
		}
	}
	if len(prose) == 0 || prose[0] == "" {
		return Report{}, errors.New("the first line must be a comment that sums up the report")
	}
	if r.Takes("tag") {
		r.Reads = cmp.Or(r.Reads, ReadsRelease)
	}
	r.Reads = cmp.Or(r.Reads, ReadsLedger)
	r.Summary = prose[0]
	r.Doc = strings.TrimSpace(strings.Join(prose[1:], "\n"))
	return r, r.checkParameters()
}

func parseParameter(line string) (Parameter, error) {
	match := parameterLine.FindStringSubmatch(line)
	if match == nil {
		return Parameter{}, errors.New("a parameter is written `:name (options) help`")
	}
	p := Parameter{Name: match[1], Help: cmp.Or(match[3], commonHelp[match[1]])}
	if p.Help == "" {
		return p, fmt.Errorf(":%s has no help", p.Name)
	}
	for option := range strings.SplitSeq(match[2], ", ") {
		switch other, needs := strings.CutPrefix(option, "needs "); {
		case needs:
			p.Needs = other
		case option == "switch":
			p.Switch = true
		case option == "required":
			p.Required = true
		case option != "":
			return p, fmt.Errorf("unknown option %q; choose from: switch, required, needs NAME", option)
		}
	}
	return p, nil
}

// checkParameters catches a mistyped parameter, whose line would otherwise be dropped silently.
func (r Report) checkParameters() error {
	used := map[string]bool{}
	for line := range strings.Lines(r.body) {
		for _, token := range parameterOrString.FindAllString(line, -1) {
			if name, ok := strings.CutPrefix(token, ":"); ok {
				used[name] = true
				if !r.Takes(name) {
					return fmt.Errorf("the header does not declare %s", token)
				}
			}
		}
	}
	for _, p := range r.Parameters {
		if !used[p.Name] {
			return fmt.Errorf("the query does not use :%s", p.Name)
		}
	}
	return nil
}
