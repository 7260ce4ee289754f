package fleet

import (
	_ "embed" // for the skeleton
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/txtar"
)

//go:embed skeleton.txtar
var skeletonText string

// skeleton holds the files of skeleton.txtar by their first folder, with the shared parts filled in.
var skeleton = sync.OnceValue(func() map[string][]txtar.File {
	folders := map[string][]txtar.File{}
	var parts []string
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(skeletonText, "\r\n", "\n"))).Files {
		folder, path, _ := strings.Cut(file.Name, "/")
		text := strings.NewReplacer(parts...).Replace(string(file.Data))
		if folder == "part" {
			parts = append(parts, path+"\n", text)
		}
		folders[folder] = append(folders[folder], txtar.File{Name: path, Data: []byte(text)})
	}
	return folders
})

// putSkeleton writes one folder of the skeleton, with the project's name and pairs of placeholder and text filled in.
func (p *project) putSkeleton(folder string, pairs ...string) {
	fill := strings.NewReplacer(append(pairs, "PROJECT", p.name)...)
	for _, file := range skeleton()[folder] {
		path := fill.Replace(file.Name)
		content := []byte(fill.Replace(string(file.Data)))
		if short, appends := strings.CutSuffix(path, " +"); appends {
			old, _ := p.repo.Get(short)
			path, content = short, slices.Concat(old, content)
		}
		p.repo.Put(path, content)
	}
}

func (p *project) putRole(r role, chartToo bool) {
	for _, f := range p.forms {
		if f != chart || chartToo {
			p.putSkeleton(string(f)+".rules", "ROLE", r.name,
				"RULES\n", r.yaml(""), "MARKERS\n", r.markers(), "LITERALS\n", r.goLiterals())
		}
	}
}

// putBundle writes everything into one file, as a release's install.yaml has it.
func (p *project) putBundle(version string) {
	path := "install/v" + version + "/" + p.name + ".yaml"
	var definitions []byte
	for _, crd := range p.crds {
		content, _ := p.repo.Get(crd)
		definitions = append(append(definitions, content...), "---\n"...)
	}
	p.repo.Put(path, definitions)
	for _, r := range p.roles {
		p.putSkeleton("bundles.entry", "PATH", path, "ROLE", r.name, "RULES\n", r.yaml(""))
	}
}

func (p *project) putCSV(version string) {
	var permissions, deployments strings.Builder
	for _, r := range p.roles {
		fmt.Fprintf(&permissions, "      - serviceAccountName: %s-%s\n        rules:\n%s",
			p.name, r.name, r.yaml("        "))
		fmt.Fprintf(&deployments,
			"      - name: %s-%s\n        spec: {template: {spec: {serviceAccountName: %[1]s-%[2]s}}}\n",
			p.name, r.name)
	}
	p.putSkeleton("olm.csv", "VERSION", version,
		"PERMISSIONS\n", permissions.String(), "DEPLOYMENTS\n", deployments.String())
}
