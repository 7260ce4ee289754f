package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	openShiftGroup = "authorization.openshift.io"
	maxNesting     = 8
)

// reader gathers the objects of one document.
type reader struct {
	rbac.Objects
	document Document
}

type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func (h header) group() string {
	group, _, _ := strings.Cut(h.APIVersion, "/")
	if group == h.APIVersion && strings.HasPrefix(group, "v") {
		return ""
	}
	return group
}

// object reads one object. Items of a typed list take a missing kind and version from list.
func (r *reader) object(values []byte, node yamltext.Node, list header, depth int) {
	if depth > maxNesting {
		r.gap(node.Line(1), fmt.Sprintf("lists are nested over the limit of %d levels", maxNesting))
		return
	}
	if bytes.HasPrefix(values, []byte("[")) {
		var items []json.RawMessage
		if decode(values, &items) == nil {
			r.items(items, node, list, depth)
		}
		return
	}
	h := list
	if decode(values, &h) != nil {
		return
	}
	line := node.FieldLine("kind")
	has := func(text string) bool { return bytes.Contains(values, []byte(text)) }
	switch group := h.group(); {
	case slices.Contains(RBACKinds, h.Kind):
		r.rbacObject(h, values, node, line)
	case isList(h.Kind):
		r.list(h, values, node, depth)
	case group == rbacGroup && (has(`"rules"`) || has(`"roleRef"`)):
		r.refused(line, fmt.Sprintf("%q is not a kind of %s", h.Kind, rbacGroup))
	case h.Kind == rbac.KindServiceAccount && h.APIVersion == "v1":
		r.account(values, line)
	case slices.Contains(WorkloadKinds, h.Kind) && h.APIVersion != "" && slices.Contains(workloadGroups, group):
		r.workload(h, values, line)
	case h == header{"v1", rbac.KindNamespace}:
		r.namespace(values, line)
	case h == header{"v1", rbac.KindSecret}:
		r.tokenSecret(values, line)
	case h.Kind == kindDefinition:
		r.definition(values)
	case h.Kind == kindConfigMap:
		r.quoted(values, node)
	case !strings.HasPrefix(group, "kustomize.") && !has(`"op":"`):
		r.embedded(h, values, line)
	}
}

func (r *reader) list(h header, values []byte, node yamltext.Node, depth int) {
	var list struct {
		Items []json.RawMessage `json:"items"`
		// Objects are those of an OpenShift template.
		Objects []json.RawMessage `json:"objects"`
	}
	if err := decode(values, &list); err != nil {
		if triage(yamltext.Document{Text: values}).rbac {
			r.gap(node.Line(1), "the list cannot be read: "+explain(err))
		}
		return
	}
	var inherited header
	if kind := itemKind(h.Kind); kind != "" && kind != h.Kind {
		inherited = header{h.APIVersion, kind}
	}
	r.items(list.Items, node.Field("items"), inherited, depth)
	r.items(list.Objects, node.Field("objects"), header{}, depth)
}

func (r *reader) items(items []json.RawMessage, node yamltext.Node, inherited header, depth int) {
	for i, item := range items {
		r.object(item, node.Item(i), inherited, depth+1)
	}
}

// quoted lists the roles that a ConfigMap holds as text.
func (r *reader) quoted(values []byte, node yamltext.Node) {
	var configMap struct {
		Data map[string]string `json:"data"`
	}
	if decode(values, &configMap) != nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
		inner := Parse([]byte(configMap.Data[key]))
		if len(inner.Roles) == 0 {
			continue // without parsing for the line
		}
		for _, role := range inner.Placed("", node.Field("data").Field(key).Line(0)).Roles {
			role.Class = rbac.Quoted
			r.Roles = append(r.Roles, role)
		}
	}
}

// embedded reports a custom resource or a playbook that carries whole roles or bindings for something else to apply.
func (r *reader) embedded(h header, values []byte, line int) {
	has := func(text string) bool { return bytes.Contains(values, []byte(text)) }
	carriesRole := has(`Role","metadata":{`) && has(`"verbs":[`)
	carriesBinding := has(`RoleBinding","metadata":{`) && has(`"roleRef":{`)
	if (carriesRole || carriesBinding) && has(`"apiVersion":"`+rbacGroup+`/`) {
		r.gap(line, fmt.Sprintf("this %s embeds roles or bindings, and whether they are applied is not known; "+
			"if they are not, list the file under exclude: in the config", cmp.Or(h.Kind, "document")))
	}
}

func (r *reader) gap(line int, reason string) {
	r.Gaps = append(r.Gaps, rbac.Gap{At: rbac.Location{Line: line}, Reason: reason})
}

func (r *reader) problem(rule string, line int, message string) {
	r.Problems = append(r.Problems, rbac.Problem{Rule: rule, At: rbac.Location{Line: line}, Message: message})
}

// refused records an object that kubectl would not accept. It is a gap too, so that it never reads as a removal.
func (r *reader) refused(line int, cause string) {
	r.gap(line, "kubectl refuses this object: "+cause)
	r.problem(rbac.ProblemInvalidObject, line, "kubectl refuses this object: "+cause)
}
