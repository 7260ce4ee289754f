package kustomize

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// The limits on one root. Layers that each include the next twice would otherwise never end.
const (
	maxLayers  = 2_000
	maxObjects = 50_000
)

// scope is everything that one root reaches.
type scope struct {
	*loader
	root *layer
	top  *instance

	instances []*instance
	objects   []*object
	// files are those that gave the root a role, binding, account or workload.
	files       map[string]bool
	mayHoldRBAC bool
	seenGaps    map[rbac.Gap]bool
	gaps        []rbac.Gap
	// changingGaps are those of the gaps that may alter objects which were read.
	changingGaps map[rbac.Gap]bool
	notes        []rbac.Note
	// fatal is why the root has no build.
	fatal *rbac.Gap
}

// instance is one inclusion of a layer.
type instance struct {
	*layer
	parent *instance
	// members are its objects and included layers, in order.
	members    []member
	components []*instance
}

type member struct {
	object   *object
	instance *instance
}

// object is a document in its place.
type object struct {
	*document
	path  string
	owner *instance
}

func (l *loader) gather(ctx context.Context, root *layer) (*scope, error) {
	s := &scope{loader: l, root: root, files: map[string]bool{}, seenGaps: map[rbac.Gap]bool{},
		changingGaps: map[rbac.Gap]bool{}, fatal: root.broken}
	var err error
	s.top, err = s.include(ctx, root, nil)
	s.mayHoldRBAC = s.mayHoldRBAC || s.fatal != nil
	return s, err
}

func (s *scope) include(ctx context.Context, l *layer, parent *instance) (*instance, error) {
	in := &instance{layer: l, parent: parent}
	s.instances = append(s.instances, in)
	s.checkBounds(in)
	if s.fatal != nil {
		return in, nil
	}
	for _, h := range l.unreadRefs {
		s.addGap(h.Gap)
		s.changingGaps[h.Gap] = s.changingGaps[h.Gap] || h.changes != nil
		s.mayHoldRBAC = s.mayHoldRBAC || h.adds
	}
	for _, p := range l.parts {
		if p.layer == nil {
			s.addFile(in, p.file)
			continue
		}
		included, err := s.include(ctx, p.layer, in)
		if err != nil {
			return nil, err
		}
		if !p.isComponent {
			in.members = append(in.members, member{instance: included})
		} else {
			in.components = append(in.components, included)
		}
	}
	for _, c := range l.charts {
		if err := s.addChart(ctx, in, c); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (s *scope) checkBounds(in *instance) {
	fail := func(reason string) {
		if s.fatal == nil {
			s.fatal = &rbac.Gap{At: s.root.at(0), Reason: reason, Content: hashOfNamed(s.release.Tree, s.root.path)}
		}
	}
	for outer := in.parent; outer != nil; outer = outer.parent {
		if outer.layer == in.layer {
			fail(fmt.Sprintf("%s includes %s, which includes it in turn; break the cycle", in.parent.dir, in.dir))
		}
	}
	if len(s.instances) > maxLayers || len(s.objects) > maxObjects {
		fail(fmt.Sprintf("the build is over the limit of %d kustomizations or %d objects", maxLayers, maxObjects))
	}
}

func (s *scope) addFile(in *instance, f file) {
	resources, gap := parsed(s.loader, f, "resources", func(content []byte) *resourceFile {
		return parseResources(content, rereader(s.release.Tree, f.Hash))
	})
	if gap != nil {
		s.addMissing(*gap)
		return
	}
	if s.addObjects(in, f.path, resources) {
		s.files[f.path] = true
	}
}

// rereader returns no content on an error: the build then lacks an object that it needs, and says so.
func rereader(t tree.Tree, hash tree.Hash) func() []byte {
	return func() []byte {
		content, _ := t.Text(hash)
		return content
	}
}

// addObjects reports whether the file has an object of interest.
func (s *scope) addObjects(in *instance, path string, resources *resourceFile) bool {
	if len(s.objects) > maxObjects {
		s.checkBounds(in)
		return false
	}
	for _, gap := range resources.gaps {
		gap.At.Path = path
		s.addMissing(gap)
	}
	ofInterest := false
	for _, d := range resources.documents {
		s.addObject(in, path, d)
		ofInterest = ofInterest || !d.authored.Empty() && isOfInterest(d.kind) || d.authored.HasContext()
	}
	return ofInterest
}

func (s *scope) addObject(in *instance, path string, d *document) {
	o := &object{d, path, in}
	s.objects = append(s.objects, o)
	in.members = append(in.members, member{object: o})
	s.mayHoldRBAC = s.mayHoldRBAC || !d.authored.Empty() && slices.Contains(manifest.RBACKinds, d.kind)
}

// addMissing adds a gap that may hide objects.
func (s *scope) addMissing(gap rbac.Gap) {
	s.addGap(gap)
	s.mayHoldRBAC = true
}

func (s *scope) addGap(gap rbac.Gap) {
	if !s.seenGaps[gap] {
		s.gaps = append(s.gaps, gap)
		s.seenGaps[gap] = true
	}
}
