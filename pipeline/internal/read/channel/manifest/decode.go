package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

var (
	typeError     = regexp.MustCompile(`cannot unmarshal (\w+) into Go (?:struct field \w*\.(\S+)|value) of type (\S+)`)
	goTypeInField = regexp.MustCompile(`\b(PolicyRule|header)\.`)
)

type metadata struct {
	Name         string `json:"name"`
	GenerateName string `json:"generateName"`
	Namespace    string `json:"namespace"`
	// Labels stay raw because a placeholder may stand for the whole map.
	Labels      json.RawMessage `json:"labels"`
	Annotations json.RawMessage `json:"annotations"`
}

// lenient decodes the parts of a value that have the right type. A placeholder may stand for any of the others.
type lenient[T any] struct{ value T }

// UnmarshalJSON never fails.
func (l *lenient[T]) UnmarshalJSON(values []byte) error {
	_ = decode(values, &l.value) // decoding goes on after a value of the wrong type
	return nil
}

// decodeStrictly fills document, whose metadata is meta. An unknown field is reported and dropped, as Helm and
// --validate=false drop it. So a misspelt restriction restricts nothing, and no grant is hidden.
func decodeStrictly[T any](
	r *reader, kind string, values []byte, document *T, meta *metadata, line int,
) (rbac.Object, map[string]string, bool) {
	unknown, err := kjson.UnmarshalStrict(values, document, kjson.DisallowUnknownFields)
	object := meta.object(kind, line)
	if err != nil {
		if placeholder.In(string(values)) {
			r.gap(line, fmt.Sprintf("%s cannot be read without its template's values: %s", object.Ref, explain(err)))
		} else {
			r.refused(line, fmt.Sprintf("in %s, %s", object.Ref, explain(err)))
		}
		return object, nil, false
	}
	for _, field := range unknown {
		if !strings.Contains(field.Error(), `"metadata.`) {
			message := fmt.Sprintf("%s has an %s: kubectl refuses it, and other tools drop the field",
				object.Ref, field)
			r.problem(rbac.ProblemInvalidObject, line, message)
		}
	}
	var labels map[string]string
	if len(meta.Labels) > 0 && meta.Labels[0] == '{' {
		if err := decode(meta.Labels, &labels); err != nil {
			r.refused(line, fmt.Sprintf("in the labels of %s, %s", object.Ref, explain(err)))
			return object, nil, false
		}
	}
	if object.Name == "" {
		r.problem(rbac.ProblemInvalidObject, line, fmt.Sprintf("this %s has no name", kind))
		object.Name = "{{name}}"
	}
	return object, labels, true
}

func (m metadata) object(kind string, line int) rbac.Object {
	ref := rbac.Ref{Kind: kind, Namespace: m.Namespace, Name: m.Name}
	if ref.Name == "" && m.GenerateName != "" {
		ref.Name = m.GenerateName + rbac.GeneratedSuffix
	}
	if IsClusterScoped(kind) {
		ref.Namespace = ""
	}
	return rbac.Object{Ref: ref, At: rbac.Location{Line: line}}
}

// explain rewords a decoding error in the terms of YAML.
func explain(err error) string {
	match := typeError.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error()
	}
	field := "a value"
	if match[2] != "" {
		field = goTypeInField.ReplaceAllString(match[2], "")
	}
	switch found, wanted := match[1], match[3]; {
	case wanted == "string" && (found == "bool" || found == "number"):
		return fmt.Sprintf("%s is a %s where text is needed; quote it", field, found)
	case wanted == "string":
		return fmt.Sprintf("%s must be text, not an %s", field, found)
	case strings.HasPrefix(wanted, "[]"):
		return field + " must be a list"
	}
	return field + " must be a mapping"
}

// decode is case-sensitive, as the API server is and encoding/json is not.
func decode[T any](values []byte, into *T) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(values, into)
}
