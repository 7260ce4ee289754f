package kustomize

import (
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

var transformations = []string{
	nameReference, "varReference", "namePrefix", "nameSuffix", "namespace",
	"commonLabels", "labels", "templateLabels", "commonAnnotations",
}

// configuration tells kustomize of more fields to transform, by the name of the transformation.
type configuration map[string][]configured

// configured is a field, or in nameReference a kind with the fields that refer to it. Old kustomize ignored other keys.
type configured struct {
	types.FieldSpec
	Referrers []types.FieldSpec `json:"fieldSpecs,omitempty"`
}

const nameReference = "nameReference"

func (p *projector) addConfigurations(out *projectedSpec, l *layer) {
	for _, written := range l.configurations {
		kept := configuration{}
		for _, transformation := range transformations {
			for _, entry := range written[transformation] {
				if p.needsEntry(transformation, entry) {
					kept[transformation] = append(kept[transformation], entry)
				}
			}
		}
		if len(kept) > 0 {
			out.Configurations = append(out.Configurations, p.file(string(encode(kept)), l.path))
		}
	}
	if schema := l.OpenAPI["path"]; schema != "" && p.schema {
		out.OpenAPI = map[string]string{"path": p.copyOf(l, schema)}
	}
}

func (p *projector) needsEntry(transformation string, entry configured) bool {
	if transformation == nameReference {
		return p.needsReference(entry)
	}
	return p.needsField(entry.FieldSpec)
}

// needsReference reports whether a needed field refers to the entry's kind, which is then needed as well.
func (p *projector) needsReference(entry configured) bool {
	needed := false
	for _, referrer := range entry.Referrers {
		// Every referrer is visited, because needsField records what it finds.
		needed = p.needsField(referrer) || needed
	}
	if !needed {
		return false
	}
	p.needSource(entry.Kind, types.DefaultReplacementFieldPath)
	return true
}

func (p *projector) needsField(f types.FieldSpec) bool {
	d := p.detailOf(f.Kind)
	field := strings.FieldsFunc(f.Path, func(r rune) bool { return r == '/' || r == '[' || r == ']' })
	needed := d == everything || d == outlines && inOutline(field)
	p.needIf(&p.rules, needed && reachesRules(field))
	return needed
}
