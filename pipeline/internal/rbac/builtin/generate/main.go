// Command generate rewrites the tables of package builtin from the kube-apiserver on PATH.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/apiserver"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate DIR")
		os.Exit(2)
	}
	ctx, out := context.Background(), os.Args[1]
	err := errors.Join(
		withServer(ctx, func(s *apiserver.Server) error {
			return errors.Join(writeVersion(ctx, s, out), writeRoles(ctx, s, out), writeBindings(ctx, s, out),
				writeAPIVersions(ctx, s, out))
		}),
		// Roles are those of a default cluster, but a resource behind a feature gate is still a built-in one.
		withServer(ctx, func(s *apiserver.Server) error { return writeResources(ctx, s, out) },
			"--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"))
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

// withServer runs no aggregation controller, so aggregated roles hold no copied rules.
func withServer(ctx context.Context, use func(*apiserver.Server) error, flags ...string) error {
	dir, err := os.MkdirTemp("", "apiserver")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := apiserver.Start(ctx, dir, flags...)
	if err != nil {
		return err
	}
	defer server.Stop()
	return use(server)
}

func writeVersion(ctx context.Context, s *apiserver.Server, out string) error {
	var info version.Info
	if err := s.Get(ctx, "/version", &info); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "version.txt"), []byte(info.GitVersion+"\n"), 0o644)
}

func writeRoles(ctx context.Context, s *apiserver.Server, out string) error {
	var roles []rbac.Role
	for _, of := range [][2]string{{rbac.KindClusterRole, "/clusterroles"}, {rbac.KindRole, "/roles"}} {
		var list rbacv1.ClusterRoleList // a Role has a subset of the fields
		if err := s.Get(ctx, apiserver.RBACPath+of[1], &list); err != nil {
			return err
		}
		for _, item := range list.Items {
			role, err := toRole(of[0], item)
			if err != nil {
				return err
			}
			roles = append(roles, role)
		}
	}
	return writeTable(out, "roles", roles)
}

func toRole(kind string, item rbacv1.ClusterRole) (rbac.Role, error) {
	role := rbac.Role{Object: toObject(kind, item.ObjectMeta)}
	if kind == rbac.KindClusterRole {
		role.Labels = item.Labels
	}
	for _, r := range item.Rules {
		role.Rules = append(role.Rules, rbac.Rule{Groups: r.APIGroups, Resources: r.Resources, Names: r.ResourceNames,
			URLs: r.NonResourceURLs, Verbs: r.Verbs})
	}
	if item.AggregationRule == nil {
		return role, nil
	}
	for _, selector := range item.AggregationRule.ClusterRoleSelectors {
		text, err := rbac.FormatSelector(selector)
		if err != nil {
			return role, err
		}
		role.Selectors = append(role.Selectors, text)
	}
	return role, nil
}

func writeBindings(ctx context.Context, s *apiserver.Server, out string) error {
	var bindings []rbac.Binding
	for _, of := range [][2]string{{rbac.KindClusterRoleBinding, "/clusterrolebindings"},
		{rbac.KindRoleBinding, "/rolebindings"}} {
		var list rbacv1.RoleBindingList // both kinds have the same fields
		if err := s.Get(ctx, apiserver.RBACPath+of[1], &list); err != nil {
			return err
		}
		for _, item := range list.Items {
			binding := rbac.Binding{Object: toObject(of[0], item.ObjectMeta),
				Role: rbac.Ref{Kind: item.RoleRef.Kind, Name: item.RoleRef.Name}}
			for _, subject := range item.Subjects {
				binding.Subjects = append(binding.Subjects,
					rbac.Ref{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name})
			}
			bindings = append(bindings, binding)
		}
	}
	return writeTable(out, "bindings", bindings)
}

func writeResources(ctx context.Context, s *apiserver.Server, out string) error {
	served, err := s.Resources(ctx)
	if err != nil {
		return err
	}
	var resources []builtin.Resource
	for _, r := range served {
		resource := builtin.Resource{GroupResource: rbac.GroupResource{Group: r.Group, Resource: r.Name},
			ClusterScoped: !r.Namespaced, Aliases: r.ShortNames}
		if r.SingularName != "" && r.SingularName != r.Name {
			resource.Aliases = append(resource.Aliases, r.SingularName)
		}
		resources = append(resources, resource)
	}
	slices.SortStableFunc(resources, func(a, b builtin.Resource) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return writeTable(out, "resources", slices.CompactFunc(resources, func(a, b builtin.Resource) bool {
		return a.GroupResource == b.GroupResource
	}))
}

func writeAPIVersions(ctx context.Context, s *apiserver.Server, out string) error {
	served, err := s.Resources(ctx)
	if err != nil {
		return err
	}
	var versions []string
	for _, r := range served {
		groupVersion := path.Join(r.Group, r.Version)
		versions = append(versions, groupVersion, path.Join(groupVersion, r.Kind))
	}
	slices.Sort(versions)
	return writeTable(out, "apiversions", slices.Compact(versions))
}

func toObject(kind string, meta metav1.ObjectMeta) rbac.Object {
	return rbac.Object{Ref: rbac.Ref{Kind: kind, Namespace: meta.Namespace, Name: meta.Name}}
}

// writeTable puts each row on its own line, so that a new Kubernetes version gives a readable diff.
func writeTable[T any](out, name string, rows []T) error {
	lines := make([][]byte, len(rows))
	for i, row := range rows {
		line, err := json.Marshal(row)
		if err != nil {
			return err
		}
		lines[i] = bytes.ReplaceAll(line, []byte(`,"At":{}`), nil)
	}
	return os.WriteFile(filepath.Join(out, name+".json"),
		fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), 0o644)
}
