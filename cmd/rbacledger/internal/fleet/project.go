package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbacledger/rbacledger/cmd/rbacledger/internal/gitpack"
)

// form is a way in which a project ships RBAC. Each is a folder of skeleton.txtar.
type form string

const (
	kubebuilder form = "kubebuilder" // markers, generated roles and config/default
	overlays    form = "overlays"
	chart       form = "chart"
	olm         form = "olm"
	bundles     form = "bundles" // an install file for each minor release, kept for ever
	manifests   form = "manifests"
	goCode      form = "go"
)

// styles is used round-robin.
var styles = [][]form{
	{kubebuilder, chart, olm},
	{chart},
	{kubebuilder, overlays, chart, bundles},
	{manifests, goCode},
	{kubebuilder, overlays},
	{kubebuilder, chart},
	{manifests, chart},
	{kubebuilder, overlays, olm},
	{kubebuilder, bundles},
	{kubebuilder, overlays, chart},
}

// project is one component on one branch.
type project struct {
	name  string
	forms []form
	rand  *rand.Rand
	repo  *gitpack.Writer
	now   time.Time
	// left is how many releases are still to come.
	left  int
	roles []role
	// crds and filler are the paths of files without RBAC.
	crds, filler []string
}

func newProject(seed uint64, number int) *project {
	return &project{
		name:  fmt.Sprintf("%s%03d", nouns[number%len(nouns)], number),
		forms: styles[number%len(styles)],
		rand:  rand.New(rand.NewPCG(seed, uint64(number))),
		now:   time.Date(2018, 1, 1, 12, 0, 0, 0, time.UTC),
		left:  releaseCounts[number%len(releaseCounts)],
	}
}

// write takes the project by value, so that the repository's memory is freed when it returns.
func (p project) write(dir string) (err error) {
	p.repo, err = gitpack.Create(dir, p.name)
	if err != nil {
		return err
	}
	p.begin()
	for minor := 1; p.left > 0; minor++ {
		p.releaseMinor(fmt.Sprintf("%d.%d", minor/30, minor%30))
	}
	return p.repo.Close()
}

func (p *project) begin() {
	for _, f := range append([]form{"all"}, p.forms...) {
		p.putSkeleton(string(f))
	}
	for range p.between(1, 3) {
		p.addKind()
	}
	for range p.between(1, 3) {
		p.addRole()
	}
	for range p.between(100, 600) {
		p.addFiller()
	}
	p.commit("Start the project")
}

// releaseMinor develops a minor release with its prereleases on main, and its patch releases on a branch.
func (p *project) releaseMinor(minor string) {
	for range p.between(1, 3) {
		p.develop()
	}
	for i := range min(p.between(0, 2), p.left-1) {
		p.release(fmt.Sprintf("%s.0-rc.%d", minor, i))
		p.fix()
	}
	if p.has(bundles) {
		p.putBundle(minor + ".0")
	}
	p.release(minor + ".0")

	branch := *p
	head := p.repo.Head()
	branch.roles = slices.Clone(p.roles)
	for i := range min(p.between(0, 4), p.left) {
		branch.fix()
		branch.release(fmt.Sprintf("%s.%d", minor, i+1))
	}
	p.left = branch.left
	p.repo.Checkout(head)
}

func (p *project) develop() {
	for range p.between(10, 50) {
		p.editFiller()
	}
	for range p.between(0, 5) {
		p.addFiller()
	}
	if p.chance(30) {
		p.editCRD()
	}
	if p.chance(8) {
		p.addKind()
	}
	if p.chance(5) && len(p.roles) < len(roleNames) {
		p.addRole()
	}
	if p.chance(55) {
		p.changeRole()
	}
	p.commit("Improve " + pick(p, nouns) + " handling")
}

func (p *project) fix() {
	for range p.between(2, 12) {
		p.editFiller()
	}
	if p.chance(10) {
		p.changeRole()
	}
	p.commit("Fix the " + pick(p, nouns) + " check")
}

// release stamps the version into the files that state it, so that no two releases share a chart or a kustomize root.
func (p *project) release(version string) {
	for _, f := range p.forms {
		p.putSkeleton(string(f)+".release", "VERSION", version)
	}
	if p.has(olm) {
		p.putCSV(version)
	}
	p.commit("Release " + version)
	p.repo.Tag("v" + version)
	p.left--
}

func (p *project) commit(subject string) {
	p.now = p.now.AddDate(0, 0, p.between(1, 10))
	p.repo.Commit(subject, p.now)
}

func (p *project) has(f form) bool { return slices.Contains(p.forms, f) }

func (p *project) between(least, most int) int { return least + p.rand.IntN(most-least+1) }

func (p *project) chance(percent int) bool { return p.rand.IntN(100) < percent }

func pick[T any](p *project, from []T) T { return from[p.rand.IntN(len(from))] }
