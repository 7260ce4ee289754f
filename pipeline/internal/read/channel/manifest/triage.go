package manifest

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

const (
	kindDefinition = "CustomResourceDefinition"
	kindConfigMap  = "ConfigMap"
	// maxMangled is the size up to which a document is parsed on a mere suspicion.
	maxMangled = 128 << 10
)

var (
	rbacKinds     = []string{rbac.KindRole, rbac.KindClusterRole, rbac.KindRoleBinding, rbac.KindClusterRoleBinding}
	workloadKinds = []string{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig", "Job", "CronJob", "Pod"}
	// grantingKeys tell a role or a binding from a mere reference to one.
	grantingKeys = []string{"verbs", "roleRef", "aggregationRule"}

	rbacVersion = regexp.MustCompile(`(?im)^\W*apiVersion\W+(rbac\.)?authorization\.`)
	kindValue   = regexp.MustCompile(`^\\?["']?[ \t]*:\s*(?:[&!]\S+\s+)*\\?["']?([A-Za-z]+)`)
)

// mentions is what a document's text says of kinds, found without parsing it.
type mentions struct {
	// top is the document's own kind, unless it is indented or in flow style.
	top string
	// rbac and other say that a kind of interest appears at any depth.
	rbac, other bool
	small       bool
}

// mayHoldObjects is the first sieve, for a whole file. Schemas have an "apiVersion" too, but not one that is text.
func mayHoldObjects(content []byte) bool {
	if start := bytes.TrimLeft(content, "{ \t\r\n"); len(content) < maxMangled || !bytes.HasPrefix(start, []byte(`"`)) {
		return bytes.Contains(content, []byte("kind")) || bytes.Contains(content, []byte("authorization."))
	}
	for found := true; found; {
		if _, content, found = bytes.Cut(content, []byte(`"apiVersion"`)); bytes.HasPrefix(bytes.TrimLeft(content, ": \t\r\n"), []byte(`"`)) {
			return true
		}
	}
	return false
}

// triage is what makes bundles cheap: most of their bytes are schemas that no parser needs to see.
func triage(d yamltext.Document) mentions {
	// API descriptions and test data in JSON name every kind there is, and have none of their own.
	if d.JSON && d.Kind == "" {
		return mentions{}
	}
	if yamltext.HasNUL(d.Text) && statesRBAC(yamltext.WithoutNUL(d.Text)) {
		return mentions{rbac: true}
	}
	text, m := d.Text, mentions{top: d.Kind, small: len(d.Text) < maxMangled}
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
	if !m.rbac && m.small {
		m.rbac = bytes.Contains(text, []byte("authorization.")) && rbacVersion.Match(text)
	}
	if m.rbac && !slices.Contains(rbacKinds, itemKind(m.top)) {
		has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		m.rbac = has("apiVersion") && slices.ContainsFunc(grantingKeys, has)
	}
	return m
}

func statesRBAC(text []byte) bool {
	for document := range yamltext.Split(text) {
		if triage(document).rbac {
			return true
		}
	}
	return false
}

func (m mentions) worthParsing() bool {
	return m.rbac || m.other && (isList(m.top) || isOtherKindOfInterest(m.top) || m.top == "" && m.small)
}

func isOtherKindOfInterest(kind string) bool {
	return kind == rbac.KindServiceAccount || kind == kindDefinition || slices.Contains(workloadKinds, kind)
}

// definitionSpec cuts a block-style definition down to what is worth parsing, which is nothing unless it may be
// cluster-scoped. The metadata is left out, because in a chart's template it is often no valid YAML.
func definitionSpec(text []byte) []byte {
	if !bytes.HasPrefix(text, []byte("spec:")) {
		text = text[bytes.Index(text, []byte("\nspec:"))+1:]
	}
	text = yamltext.WithoutSchemas(text, false)
	if !bytes.Contains(text, []byte("Cluster")) {
		return nil
	}
	return slices.Concat([]byte("kind: "+kindDefinition+"\n"), text)
}
