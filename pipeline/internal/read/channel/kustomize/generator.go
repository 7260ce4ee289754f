package kustomize

import (
	"encoding/json"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

func (p *projector) addGenerators(out *projectedSpec, l *layer) {
	for _, g := range l.generators {
		if p.kinds[g.kind] != everything {
			continue
		}
		var args types.GeneratorArgs
		if err := json.Unmarshal(g.args, &args); err != nil {
			reason := "a " + g.kind + " generator cannot be read: " + explain(err)
			p.unread = append(p.unread, rbac.Gap{At: l.at(0), Reason: reason})
			continue
		}
		if args.EnvSource != "" {
			args.EnvSources = append(args.EnvSources, args.EnvSource)
			args.EnvSource = ""
		}
		for i, reference := range args.EnvSources {
			args.EnvSources[i] = p.copyOf(l, reference)
		}
		for i, source := range args.FileSources {
			key, reference, keyed := strings.Cut(source, "=")
			if !keyed {
				key = path.Base(source)
				reference = source
			}
			args.FileSources[i] = key + "=" + p.copyOf(l, reference)
		}
		out.GeneratorOptions = l.GeneratorOptions
		if g.kind == kindSecret {
			secret := types.SecretArgs{GeneratorArgs: args, Type: secretType(g.args)}
			out.SecretGenerator = append(out.SecretGenerator, secret)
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
