package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the keys in docs/config.md")

const (
	referencePath = "../../../docs/config.md"
	keysStart     = "<!-- Generated from the source by make docs. -->\n"
)

// The page is also what pins the keys: none can go without a change to it.
func TestReference(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), keysStart)
	want := introduction + keysStart + section(t, "", settingsType)
	if *update {
		err = os.WriteFile(referencePath, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/config.md is stale; run make docs")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func section(t *testing.T, path string, of reflect.Type) string {
	heading := "`" + strings.TrimSuffix(path, ".") + "`"
	if path == "" {
		heading = "Top level"
	}
	text, nested := fmt.Sprintf("\n## %s\n\n| Key | Type | Meaning |\n|---|---|---|\n", heading), ""
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		if field.Tag.Get("doc") == "" {
			t.Errorf("%s%s has no doc tag", path, name)
		}
		inner, kind, brackets := field.Type, "", ""
		if inner.Kind() == reflect.Slice {
			inner, kind, brackets = inner.Elem(), "list of ", "[]"
		} else if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct || inner.Kind() == reflect.Map {
			kind += "mapping"
		} else {
			kind += strings.TrimPrefix(strings.Split(describe(inner), ",")[0], "a ")
		}
		text += fmt.Sprintf("| `%s` | %s | %s |\n", name, strings.Replace(kind, "of mapping", "of mappings", 1), field.Tag.Get("doc"))
		if inner.Kind() == reflect.Struct {
			nested += section(t, path+name+brackets+".", inner)
		}
	}
	return text + nested
}
