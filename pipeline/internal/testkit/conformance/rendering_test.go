//go:build conformance

package conformance

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// rendering is what matters to RBAC in a program's output. None of the product's readers has a part in it.
type rendering struct {
	channel string
	// objects are its accounts, roles and bindings.
	objects []object
	// clusterScoped has the custom resources without a namespace, from all installs of the release.
	clusterScoped map[schema.GroupResource]bool
}

func (r *rendering) parse(t *testing.T, text []byte) {
	t.Helper()
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		document, err = yaml.YAMLToJSON(document)
		must(t, err)
		r.add(t, document)
	}
}

func (r *rendering) add(t *testing.T, document []byte) {
	t.Helper()
	var header metav1.TypeMeta
	must(t, json.Unmarshal(document, &header))
	switch {
	case strings.HasSuffix(header.Kind, "List"):
		var list struct{ Items []json.RawMessage }
		must(t, json.Unmarshal(document, &list))
		for _, item := range list.Items {
			r.add(t, item)
		}
	case header.Kind == "CustomResourceDefinition":
		var crd struct {
			Metadata struct{ Name string }
			Spec     struct{ Scope string }
		}
		must(t, json.Unmarshal(document, &crd))
		r.clusterScoped[schema.ParseGroupResource(crd.Metadata.Name)] = crd.Spec.Scope == "Cluster"
	case header.Kind == rbacv1.ServiceAccountKind, header.GroupVersionKind().Group == rbacv1.GroupName:
		var o object
		must(t, json.Unmarshal(document, &o))
		r.objects = append(r.objects, o)
	}
}

// appliedIn returns the objects as `kubectl apply --namespace` leaves them: of two with one name, the later.
func (r *rendering) appliedIn(namespace string) []object {
	var objects []object
	for _, o := range r.objects {
		o.Metadata.Namespace = cmp.Or(o.Metadata.Namespace, namespace)
		if strings.HasPrefix(o.Kind, "Cluster") {
			o.Metadata.Namespace = ""
		}
		objects = slices.DeleteFunc(objects, func(earlier object) bool {
			return earlier.is(o.Kind, o.Metadata.Namespace, o.Metadata.Name)
		})
		objects = append(objects, o)
	}
	return objects
}

func (r *rendering) isClusterScoped(group, resource string) bool {
	parent, _, _ := strings.Cut(resource, "/")
	return r.clusterScoped[schema.GroupResource{Group: group, Resource: parent}]
}

func (r *rendering) has(kindSuffix, name string) bool {
	return slices.ContainsFunc(r.objects, func(o object) bool {
		return strings.HasSuffix(o.Kind, kindSuffix) && o.Metadata.Name == name
	})
}

func (o object) is(kind, namespace, name string) bool {
	return o.Kind == kind && o.Metadata.Namespace == namespace && o.Metadata.Name == name
}

// identities returns whom a binding names.
func (o object) identities() []identity {
	var all []identity
	for _, subject := range o.Subjects {
		who := identity{kind: subject.Kind, name: subject.Name}
		if subject.Kind == rbacv1.ServiceAccountKind {
			who.namespace = cmp.Or(subject.Namespace, o.Metadata.Namespace)
		}
		parts := strings.Split(subject.Name, ":")
		if subject.Kind == rbacv1.UserKind && len(parts) == 4 && strings.HasPrefix(subject.Name, "system:serviceaccount:") {
			who = identity{kind: rbacv1.ServiceAccountKind, namespace: parts[2], name: parts[3]}
		}
		all = append(all, who)
	}
	return all
}
