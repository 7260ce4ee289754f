package manifest

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const (
	kindDefinition = "CustomResourceDefinition"
	kindConfigMap  = "ConfigMap"
)

var (
	rbacKinds     = []string{rbac.KindRole, rbac.KindClusterRole, rbac.KindRoleBinding, rbac.KindClusterRoleBinding}
	workloadKinds = []string{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig", "Job", "CronJob", "Pod"}

	kindValue = regexp.MustCompile(`^\\?["']?[ \t]*:\s*(?:[&!]\S+\s+)*\\?["']?([A-Za-z]+)`)
)

// mentions is what a document's text says of kinds, found without parsing it.
type mentions struct {
	// top is the kind at the start of a line, which is the document's own unless it is indented or JSON.
	top string
	// rbac and other say that a kind of interest appears at any depth.
	rbac, other bool
}

// triage is what makes bundles cheap: most of their bytes are schemas that no parser needs to see.
func triage(text []byte) mentions {
	var m mentions
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte("kind"))
		if i < 0 {
			break
		}
		start := from + i
		from = start + len("kind")
		if from == len(text) || bytes.IndexByte([]byte(":\"' \t\\"), text[from]) < 0 {
			continue
		}
		match := kindValue.FindSubmatch(text[from:min(len(text), from+120)])
		if match == nil {
			continue
		}
		kind := string(match[1])
		if start == 0 || text[start-1] == '\n' {
			if m.top = kind; kind == kindDefinition {
				return mentions{top: kind, other: true}
			}
		}
		m.rbac = m.rbac || slices.Contains(rbacKinds, itemKind(kind))
		m.other = m.other || isOtherKindOfInterest(itemKind(kind))
	}
	// A kind behind an alias or a placeholder, or a mangled line, must not make a role invisible.
	if m.top == "" && !m.rbac {
		m.rbac = bytes.Contains(text, []byte("authorization.")) && bytes.Contains(text, []byte("apiVersion")) &&
			(bytes.Contains(text, []byte("verbs")) || bytes.Contains(text, []byte("roleRef")))
	}
	return m
}

func (m mentions) worthParsing() bool {
	return m.rbac || m.other && (m.top == "" || isList(m.top) || isOtherKindOfInterest(m.top))
}

func isOtherKindOfInterest(kind string) bool {
	return kind == rbac.KindServiceAccount || kind == kindDefinition || slices.Contains(workloadKinds, kind)
}

// holdsRBAC reports whether text that could not be parsed states a role or a binding.
func holdsRBAC(text []byte, m mentions) bool {
	return m.rbac && (slices.Contains(rbacKinds, itemKind(m.top)) ||
		bytes.Contains(text, []byte("verbs")) || bytes.Contains(text, []byte("roleRef")))
}

// withoutSchemas cuts a block-style definition down to its outer lines, which hold its group, names and scope.
func withoutSchemas(text []byte) []byte {
	var kept []byte
	inSpec, keep, specIndent := false, false, 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		switch {
		case indent > specIndent && !keep && specIndent > 0:
			continue
		case len(bytes.TrimSpace(content)) == 0 || content[0] == '#':
			continue
		case indent == 0:
			inSpec, specIndent = bytes.HasPrefix(content, []byte("spec:")), 0
			keep = inSpec || bytes.HasPrefix(content, []byte("kind:")) || bytes.HasPrefix(content, []byte("apiVersion:"))
		case inSpec && (specIndent == 0 || indent == specIndent):
			specIndent = indent
			keep = bytes.HasPrefix(content, []byte("group:")) || bytes.HasPrefix(content, []byte("names:")) || bytes.HasPrefix(content, []byte("scope:"))
		}
		if keep {
			kept = append(kept, line...)
		}
	}
	return kept
}
