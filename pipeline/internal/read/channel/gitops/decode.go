package gitops

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

var (
	errNotHeld = errors.New("not in the repository")
	// jsonStart allows for the comments and fences that break JSON.
	jsonStart = regexp.MustCompile(`\A(?:\s*[#/\x60].*\n)*\s*[{\[]\s*(?:[/"{]|\z)`)
)

// decode hides a template's placeholders only if it has to, since values are full of them.
func decode(text []byte, into *object) *manifest.SyntaxError {
	if err := yamltext.CheckSize(text); err != nil {
		return &manifest.SyntaxError{Line: 1, Cause: err.Error()}
	}
	if yamltext.IsCutList(text) {
		return &manifest.SyntaxError{Line: 1, Cause: "the list is cut short"}
	}
	if parts := yamltext.Appended(text); len(parts) > 1 && bytes.Count(text, []byte("\nmetadata:")) > 1 {
		return &manifest.SyntaxError{Line: parts[1].LinesBefore + 1, Cause: yamltext.ErrAppended.Error()}
	}
	values, err := yaml.YAMLToJSON(text)
	if err != nil {
		document, invalid := manifest.ParseDocument(text)
		if invalid != nil {
			return invalid
		}
		values = document.JSON
	}
	if err := decodeJSON(values, into); err != nil {
		return &manifest.SyntaxError{Line: 1, Cause: err.Error()}
	}
	return nil
}

// decodeJSON words its error without the names of Go types. No text leaves the value as it is.
func decodeJSON[T any](text json.RawMessage, into *T) error {
	if len(text) == 0 {
		return nil
	}
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Value == "number" && wrong.Type.Kind() == reflect.String {
		return fmt.Errorf("the field %q is a number, in which 1.10 is 1.1; put it in quotes", wrong.Field)
	} else if ok {
		return fmt.Errorf("the field %q has a value of the wrong type: %s", wrong.Field, wrong.Value)
	}
	return err
}

func hashOf(parts ...string) string { return fmt.Sprintf("%x", memo.NewKey(parts...).String()) }

const maxLists = 8

// parsedFile is shared between releases, so its locations have no path.
type parsedFile struct {
	objects []object
	// invalid are the documents that may be installs and cannot be read.
	invalid []manifest.SyntaxError
	// broken are the others that cannot be read. One matters only if an install refers to it.
	broken []yamltext.Document
}

func parse(text []byte) (parsed parsedFile) {
	if yamltext.HasNUL(text) && isNestedInstall(yamltext.WithoutNUL(text)) && !yamltext.HasKind(text, installKinds...) {
		return parsedFile{invalid: []manifest.SyntaxError{{Line: 1, Cause: yamltext.ErrNUL.Error()}}}
	}
	for d := range yamltext.Split(text) {
		installs := yamltext.HasKind(d.Text, installKinds...)
		isDefinition := search.Has(d.Text, "\nkind: CustomResourceDefinition") &&
			(!installs || !yamltext.HasTopKind(d.Text, isInstallKind))
		if isDefinition || !installs && !yamltext.HasKind(d.Text, supportKinds...) {
			continue
		}
		o := object{at: rbac.Location{Line: d.LinesBefore + 1}}
		if invalid := decode(d.Text, &o); invalid == nil {
			parsed.add(o, 0)
		} else if installs && statesInstall(d) {
			invalid.Line += d.LinesBefore
			parsed.invalid = append(parsed.invalid, *invalid)
		} else {
			parsed.broken = append(parsed.broken, yamltext.Document{Text: bytes.Clone(d.Text), LinesBefore: d.LinesBefore})
		}
	}
	return parsed
}

// statesInstall reports whether a document that names the kind of an install is one, or a list of them.
func statesInstall(d yamltext.Document) bool {
	return yamltext.HasTopKind(d.Text, isInstallOrList) || yamltext.IsCutList(d.Text) ||
		isInstallKind(d.Kind) || !d.JSON && jsonStart.Match(d.Text) && installGroup.Match(d.Text)
}

func isInstallKind(kind string) bool   { return slices.Contains(installKinds, kind) }
func isInstallOrList(kind string) bool { return isInstallKind(kind) || strings.HasSuffix(kind, "List") }

// add takes an object, or the items of a list.
func (p *parsedFile) add(o object, depth int) {
	kind, isList := strings.CutSuffix(o.Kind, "List")
	if !isList || depth > maxLists {
		p.objects = append(p.objects, o)
		return
	}
	for _, text := range o.Items {
		// Typed lists leave the kind off their items.
		item := object{APIVersion: o.APIVersion, Kind: kind, at: o.at}
		if err := decodeJSON(text, &item); err == nil {
			p.add(item, depth+1)
		} else if yamltext.HasKind(text, installKinds...) {
			p.invalid = append(p.invalid, manifest.SyntaxError{Line: o.at.Line, Cause: err.Error()})
		}
	}
}

func (p *parsedFile) mayInstall() bool {
	installs := func(o object) bool { return isInstallKind(o.Kind) && installers[o.kind()] != nil }
	return len(p.invalid) > 0 || slices.ContainsFunc(p.objects, installs)
}
