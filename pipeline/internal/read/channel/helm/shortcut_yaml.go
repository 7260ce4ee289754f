package helm

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

const (
	// From maxSimpleNumber on, a float is printed with an exponent and an integer is not.
	maxSimpleNumber = 1e6
	// These lie far below the YAML parser's limits.
	maxSimpleKey, maxSimpleDepth = 128, 100
)

func toYAML(value any) (string, error) {
	text, err := toJSON(value)
	if err != nil {
		return "", err
	}
	printed := yamlOfJSON(text)
	// A named template can return a table only as text, which its caller parses at once.
	if printed.table != nil {
		*knownTable(printed.text) = printed.table
	}
	return printed.text, nil
}

func tableOfYAML(text string) map[string]any {
	table := knownTable(text)
	if *table == nil {
		*table = tableDecoder(fromYAML)(text)
	}
	return copyMap(*table)
}

// knownTable is where a child keeps what fromYaml gives for a text.
var knownTable = sandbox.Remember(func(string) *map[string]any { return new(map[string]any) })

// printedYAML is what Helm's toYaml gives, which is "" for an error. table is what that text parses to, if it is known.
type printedYAML struct {
	text  string
	table map[string]any
}

// yamlOfJSON spares simple values the YAML parser, with which Helm reads the JSON.
var yamlOfJSON = sandbox.Remember(func(text string) printedYAML {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil || !isSimple(value, 0, isSimpleText) {
		converted, _ := yaml.JSONToYAML([]byte(text))
		return printedYAML{text: strings.TrimSuffix(string(converted), "\n")}
	}
	converted, _ := yamlv2.Marshal(value) // simple values encode
	printed := printedYAML{text: strings.TrimSuffix(string(converted), "\n")}
	// The line break that is cut off may be that of the last string.
	staysWhole := func(text string) bool {
		lines, endsInBreak := strings.CutSuffix(text, "\n")
		return !endsInBreak || !strings.HasSuffix(printed.text, lines[strings.LastIndexByte(lines, '\n')+1:])
	}
	if table, isTable := value.(map[string]any); isTable && isSimple(table, 0, staysWhole) {
		printed.table = table
	}
	return printed
})

// isSimple reports whether decoded JSON has only small whole numbers, short keys, and strings that fit.
func isSimple(value any, depth int, fits func(string) bool) bool {
	isOther := func(inner any) bool { return depth == maxSimpleDepth || !isSimple(inner, depth+1, fits) }
	switch value := value.(type) {
	case string:
		return fits(value)
	case float64:
		return value == math.Trunc(value) && !math.Signbit(value) && value < maxSimpleNumber
	case []any:
		return !slices.ContainsFunc(value, isOther)
	case map[string]any:
		for key, inner := range value {
			if len(key) > maxSimpleKey || !fits(key) || isOther(inner) {
				return false
			}
		}
	}
	return true
}

// isSimpleText rules out what YAML may read in another way than JSON: control characters, the key that merges, and
// lines that do not show their indentation.
func isSimpleText(text string) bool {
	isOdd := func(r rune) bool {
		return (r < ' ' || r > '~') && r != '\n' && (r == utf8.RuneError || !unicode.IsPrint(r))
	}
	hidesIndent := strings.Contains(text, "\n") && (text[0] == ' ' || text[0] == '\n')
	return text != "<<" && !hidesIndent && !strings.ContainsFunc(text, isOdd)
}
