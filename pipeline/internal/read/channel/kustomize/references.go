package kustomize

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// configuration tells kustomize of more fields to transform, by the name of the transformation.
type configuration map[string][]configured

// configured is a field, or in nameReference a kind with the fields that refer to it. Old kustomize ignored other keys.
type configured struct {
	types.FieldSpec
	Referrers []types.FieldSpec `json:"fieldSpecs,omitempty"`
}

const nameReference = "nameReference"

var transformations = []string{nameReference, "varReference", "namePrefix", "nameSuffix", "namespace",
	"commonLabels", "labels", "templateLabels", "commonAnnotations"}

// needNamedObjects keeps the objects whose names stand in a rule, since kustomize renames them there too.
func (p *projector) needNamedObjects() {
	names := p.resourceNames()
	if len(names) == 0 {
		return
	}
	isNamed := func(name string) bool {
		return name != "" && slices.ContainsFunc(names, func(written string) bool { return strings.Contains(written, name) })
	}
	for _, o := range p.objects {
		if slices.Contains(namedKinds, o.kind) && o.body() != nil && isNamed(o.body().name) {
			p.need(o.kind, outlines)
			p.rules = true
		}
	}
	for _, in := range p.instances {
		for _, g := range in.generators {
			var args fields
			if json.Unmarshal(g.args, &args) == nil && isNamed(args.text("name")) {
				p.need(g.kind, everything) // its name ends in a hash of its content
				p.rules = true
			}
		}
	}
}

// resourceNames returns the names in all rules, and the text of patches that may add some.
func (p *projector) resourceNames() []string {
	var names []string
	for _, o := range p.objects {
		if slices.Contains(roleKinds, o.kind) && o.role() != nil {
			for _, rule := range o.role().Rules {
				names = append(names, rule.Names...)
			}
		}
	}
	for _, in := range p.instances {
		for _, written := range in.allPatches() {
			for _, m := range written.merges {
				for _, rule := range m.rules {
					names = append(names, rule.Names...)
				}
			}
			for _, o := range written.operations {
				if strings.Contains(string(o.whole), "resourceNames") {
					names = append(names, string(o.value))
				}
			}
		}
	}
	return names
}

func (l *layer) allPatches() []*patch {
	all := slices.Clip(l.patches)
	for _, t := range l.transformers {
		if t.patch != nil {
			all = append(all, t.patch)
		}
	}
	return all
}

func (p *projector) addGenerators(out *projectedSpec, l *layer) {
	for _, g := range l.generators {
		if p.kinds[g.kind] != everything {
			continue
		}
		var args types.GeneratorArgs
		if err := json.Unmarshal(g.args, &args); err != nil {
			p.unread = append(p.unread, rbac.Gap{At: l.at(0), Reason: "a " + g.kind + " generator cannot be read: " + explain(err)})
			continue
		}
		if args.EnvSource != "" {
			args.EnvSources, args.EnvSource = append(args.EnvSources, args.EnvSource), ""
		}
		for i, reference := range args.EnvSources {
			args.EnvSources[i] = p.copyOf(l, reference)
		}
		for i, source := range args.FileSources {
			key, reference, keyed := strings.Cut(source, "=")
			if !keyed {
				key, reference = path.Base(source), source
			}
			args.FileSources[i] = key + "=" + p.copyOf(l, reference)
		}
		if out.GeneratorOptions = l.GeneratorOptions; g.kind == kindSecret {
			out.SecretGenerator = append(out.SecretGenerator, types.SecretArgs{GeneratorArgs: args, Type: secretType(g.args)})
		} else {
			out.ConfigMapGenerator = append(out.ConfigMapGenerator, args)
		}
	}
}

func secretType(args json.RawMessage) string {
	var secret types.SecretArgs
	if json.Unmarshal(args, &secret) != nil {
		return ""
	}
	return secret.Type
}

// copyOf puts a file that a layer names into the input. One that cannot be read is empty there, and a gap.
func (p *projector) copyOf(l *layer, reference string) string {
	text, gap := p.verbatim(l.at(0), reference)
	if gap != nil {
		p.unread = append(p.unread, *gap)
	}
	return p.file(text, path.Join(l.dir, reference))
}

func (p *projector) addConfigurations(out *projectedSpec, l *layer) {
	for _, written := range l.configurations {
		kept := configuration{}
		for _, transformation := range transformations {
			for _, entry := range written[transformation] {
				if transformation == nameReference && p.needsReference(entry) || transformation != nameReference && p.needsField(entry.FieldSpec) {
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

// needsReference reports whether a needed field refers to the entry's kind, which is then needed as well.
func (p *projector) needsReference(entry configured) bool {
	if len(slices.DeleteFunc(slices.Clone(entry.Referrers), func(f types.FieldSpec) bool { return !p.needsField(f) })) == 0 {
		return false
	}
	p.needSource(entry.Kind, types.DefaultReplacementFieldPath)
	return true
}

func (p *projector) needsField(f types.FieldSpec) bool {
	d, field := p.detailOf(f.Kind), strings.FieldsFunc(f.Path, func(r rune) bool { return r == '/' || r == '[' || r == ']' })
	needed := d == everything || d == outlines && inOutline(field)
	p.raise(&p.rules, needed && reachesRules(field))
	return needed
}
