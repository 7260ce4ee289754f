package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func whoCanWorkspace(t *testing.T) *workspace {
	user := func(namespace, name, role string) string { return role + bindingOf(namespace, name, "User", name) }
	cluster := func(name string, rules ...string) string { return user("", name, clusterRole(name, rules...)) }
	return synced(t, "-- rbac.yaml --\n"+cluster("former", "list secrets"), "-- rbac.yaml --\n"+
		clusterRole("agent", "list secrets")+boundTo("agent", "agent")+
		cluster("deployer", "patch deployments apps")+
		cluster("mistaken", "patch deployments")+
		cluster("scaler", "patch */scale *")+
		cluster("apps", "* * apps")+
		cluster("mesh", "* * example.com")+
		cluster("serving", "patch services example.com")+
		user("ops", "local", clusterRole("local", "* * *"))+
		user("", "named", clusterRole("named", "get secrets")+"  resourceNames: [tls]\n")+
		user("", "debugger", clusterRole("debugger")+"- {nonResourceURLs: [/debug/*], verbs: [get]}\n")+`---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: ops}
spec: {template: {spec: {serviceAccountName: agent}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: planets.example.com}
spec: {group: example.com, scope: Cluster, names: {kind: Planet, plural: planets}}
`)
}

func TestWhoCan(t *testing.T) {
	w := whoCanWorkspace(t)
	for question, want := range map[string]string{
		"list secrets":                    "agent local",
		"LIST Secret":                     "agent local",
		"list secrets --tag v1.0.0":       "former",
		"list secrets --namespace other":  "agent",
		"list secrets --namespace ops":    "agent local",
		"get secrets":                     "local named",
		"get secrets --name tls":          "local named",
		"get secrets --name other":        "local",
		"patch deployments":               "apps deployer local",
		"patch deploy":                    "apps deployer local",
		"patch deployments.v1.apps":       "apps deployer local",
		"patch deployments.":              "local mistaken",
		"patch deployments.apps/scale":    "apps local scaler",
		"patch deployments/scale.apps":    "apps local scaler",
		"patch services":                  "local mesh serving",
		"patch services.":                 "local",
		"get unheard-of":                  "apps local mesh",
		"get nodes":                       "",
		"impersonate users":               "",
		"get planets":                     "mesh",
		"list namespaces":                 "",
		"patch namespaces --name ops":     "local",
		"patch namespaces --name other":   "",
		"bind clusterroles":               "local",
		"* *.*":                           "local",
		"get /debug/pprof":                "debugger",
		"get /debug":                      "",
		"get /healthz":                    "system:authenticated system:unauthenticated",
		"create selfsubjectaccessreviews": "system:authenticated",
	} {
		var rows []struct{ Subject string }
		must(t, json.Unmarshal([]byte(w.ok(strings.Fields("who-can --format json "+question)...)), &rows))
		var subjects []string
		for _, row := range rows {
			subjects = append(subjects, row.Subject)
		}
		slices.Sort(subjects)
		if diff := cmp.Diff(want, strings.Join(slices.Compact(subjects), " ")); diff != "" {
			t.Errorf("who-can %s (-want +got):\n%s", question, diff)
		}
	}
	contains(t, w.ok("who-can", "list", "secrets"), "app v2.0.0", "ops/agent", "cluster-wide", "agent-agent", "DaemonSet/node-agent", "rbac.yaml:7")
	contains(t, w.ok("who-can", "get", "secrets"), `secrets named "tls"`)
	contains(t, w.ok("who-can", "patch", "services"), "services.example.com")
}

func TestWhoCanRefusesWhatNoRequestCouldBe(t *testing.T) {
	w := whoCanWorkspace(t)
	for question, want := range map[string]string{
		"get,list pods":              "not one verb",
		"get pods,secrets":           "not one resource",
		"get pods/*":                 "not one resource",
		"get /metrics --namespace a": "no namespace",
		"get pods --name=":           "--name is empty",
		"get pods --component ap":    `did you mean "app"`,
		"get pods --tag v9.0.0":      "unknown tag",
	} {
		contains(t, w.exits(exitUsage, strings.Fields("who-can "+question)...).stderr, want)
	}
}
