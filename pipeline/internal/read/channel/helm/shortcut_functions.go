package helm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	gotemplate "text/template"

	"sigs.k8s.io/yaml"
)

// helmFunctions are Sprig's as Helm changes them, with the common ones of those that it adds and does not export.
var helmFunctions = sync.OnceValue(func() gotemplate.FuncMap {
	functions := maps.Clone(sprigFunctions())
	delete(functions, "env")
	delete(functions, "expandenv")
	maps.Copy(functions, gotemplate.FuncMap{
		"getHostByName": func(string) string { return "" },
		"toJson":        toJSON,
		"mustToJson":    toJSON,
		"toYaml":        toYAML,
		"fromJson":      tableDecoder(json.Unmarshal),
		"fromYaml":      tableOfYAML,
		"fromJsonArray": listDecoder(json.Unmarshal),
		"fromYamlArray": listDecoder(fromYAML),
	})
	return functions
})

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func fromYAML(text []byte, into any) error { return yaml.Unmarshal(text, into) }

func tableDecoder(decode func([]byte, any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		table := map[string]any{}
		if err := decode([]byte(text), &table); err != nil {
			table["Error"] = err.Error()
		}
		return table
	}
}

func listDecoder(decode func([]byte, any) error) func(string) []any {
	return func(text string) []any {
		list := []any{}
		if err := decode([]byte(text), &list); err != nil {
			return []any{err.Error()}
		}
		return list
	}
}

// builtins are the functions of text/template itself.
var builtins = strings.Fields(
	"and call eq ge gt html index js le len lt ne not or print printf println slice urlquery")

// functionNames has all that the shortcut can call.
var functionNames = sync.OnceValue(func() map[string]any {
	functions := maps.Clone(helmFunctions())
	maps.Copy(functions, new(rendering).functions())
	for _, name := range slices.Concat(builtins, []string{"include", "tpl"}) {
		functions[name] = true
	}
	return functions
})
