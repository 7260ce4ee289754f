package fleet

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

var nouns = strings.Fields(`anchor basin beacon bridge canal canyon cellar channel cistern comet compass crater
	delta dune ember fjord forge garden glacier harbor island kiln lagoon ledge meadow mill nebula orbit pier planet
	prairie quarry reef ridge river saddle summit tower tunnel valley well`)

// fillerKind is a kind of file without RBAC. Its blocks take three nouns and a number, and end in an empty line.
type fillerKind struct{ path, head, block string }

var (
	goFiller = fillerKind{"pkg/%s/%s/%s%d.go", "package core\n\nimport (\n\t\"context\"\n\t\"fmt\"\n)\n\n",
		`// sync_%[1]s%[4]d brings the %[2]s in line with its %[3]s.
func (c *client) sync_%[1]s%[4]d(ctx context.Context, name string) error {
	%[2]s, err := c.get(ctx, "%[2]s", name)
	if err != nil {
		return fmt.Errorf("getting the %[2]s of %%s: %%w", name, err)
	}
	if %[2]s.Generation > %[4]d {
		return c.update(ctx, "%[3]s", %[2]s)
	}
	return nil
}

`}
	testFiller = fillerKind{"pkg/%s/%s/%s%d_test.go", goFiller.head, goFiller.block}
	yamlFiller = fillerKind{"test/%s/%s/%s%d.yaml", "# Objects for the end-to-end tests.\n\n", `---
apiVersion: v1
kind: ConfigMap
metadata:
  name: %s-%[4]d
data:
  %[2]s: %[3]s

`}
	docFiller = fillerKind{"docs/%s/%s/%s%d.md", "# Guide\n\n",
		"## The %s\n\nEach %s has a %s, which is retried %d times before it is reported.\n\n"}

	// fillerKinds repeats a kind to make it likelier.
	fillerKinds = []fillerKind{goFiller, goFiller, goFiller, goFiller, testFiller, testFiller, yamlFiller, docFiller}
)

const crdProperty = `              %s%[4]d:
                description: The %[2]s that is used when the %[3]s states none. It cannot be changed once it is set.
                properties:
                  %[2]s: {type: string, maxLength: 253}
                  enabled: {type: boolean}
                type: object
`

func (p *project) addFiller() {
	kind := pick(p, fillerKinds)
	name := fmt.Sprintf(kind.path, pick(p, nouns[:8]), pick(p, nouns[8:14]), pick(p, nouns), len(p.filler))
	p.filler = append(p.filler, name)
	p.repo.Put(name, p.appendBlocks([]byte(kind.head), kind.block, p.between(2, 30)))
}

// editFiller adds a block. Some files change far more often than others.
func (p *project) editFiller() {
	name := p.filler[p.rand.IntN(1+p.rand.IntN(len(p.filler)))]
	sameExtension := func(k fillerKind) bool { return path.Ext(k.path) == path.Ext(name) }
	kind := fillerKinds[slices.IndexFunc(fillerKinds, sameExtension)]
	old, _ := p.repo.Get(name)
	rest := old[len(kind.head):]
	if p.chance(70) && bytes.Count(rest, []byte("\n\n")) > 4 {
		rest = rest[:bytes.LastIndex(rest[:len(rest)-2], []byte("\n\n"))+2]
	}
	p.repo.Put(name, append(p.appendBlocks([]byte(kind.head), kind.block, 1), rest...))
}

// addKind adds a CustomResourceDefinition of 10 to 100 kB, with the unbound role that kubebuilder scaffolds for it.
func (p *project) addKind() {
	kind := fmt.Sprintf("%s%d", pick(p, nouns), len(p.crds))
	for _, f := range append([]form{"all"}, p.forms...) {
		p.putSkeleton(string(f)+".kind", "KIND", kind)
	}
	p.crds = append(p.crds, "config/crd/bases/"+kind+".yaml")
	p.growCRD(p.crds[len(p.crds)-1], p.between(30, 300))
}

func (p *project) editCRD() { p.growCRD(pick(p, p.crds), p.between(1, 5)) }

func (p *project) growCRD(name string, properties int) {
	old, _ := p.repo.Get(name)
	content := p.appendBlocks(slices.Clone(old), crdProperty, properties)
	p.repo.Put(name, content)
	if p.has(chart) {
		p.repo.Put("charts/"+p.name+"/crds/"+path.Base(name), content)
	}
}

func (p *project) appendBlocks(content []byte, block string, count int) []byte {
	for range count {
		content = fmt.Appendf(content, block, pick(p, nouns), pick(p, nouns), pick(p, nouns), p.rand.IntN(1e9))
	}
	return content
}
