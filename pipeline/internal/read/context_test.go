package read

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

const (
	namespaceText = `---
apiVersion: v1
kind: Namespace
metadata: {name: kiln, labels: {count: 3, pod-security.kubernetes.io/enforce: baseline}}
`
	plainNamespaceText = "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: kiln}\n"
	secretsText        = `---
apiVersion: v1
kind: Secret
metadata: {name: key, annotations: {kubernetes.io/service-account.name: potter}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Secret
metadata: {name: other, annotations: {kubernetes.io/service-account.name: potter}}
`
	accountText   = "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: potter}\nautomountServiceAccountToken: false\n"
	privilegedPod = "containers: [{name: a, securityContext: {privileged: true}}]"
	tokenVolume   = "volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t}}]}}]"
	noAutomount   = "automountServiceAccountToken: false"
)

func deployment(pod string) string {
	return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: wheel}\nspec: {template: {spec: {" + pod + "}}}\n"
}

func spellContext(s rbac.Source) string {
	var parts []string
	for _, a := range s.Accounts {
		parts = append(parts, fmt.Sprintf("%s no token=%v", a.Name, a.NoToken))
	}
	for _, w := range s.Workloads {
		parts = append(parts, fmt.Sprintf("%s token=%s privileged=%v", w.Name, w.Token, w.Privileged))
	}
	for _, n := range s.Namespaces {
		parts = append(parts, fmt.Sprintf("%s %s at %s:%d", n.Ref, n.Enforce, n.At.Path, n.At.Line))
	}
	for _, secret := range s.TokenSecrets {
		parts = append(parts, fmt.Sprintf("%s of %s at %s:%d", secret.Ref, secret.Account, secret.At.Path, secret.At.Line))
	}
	for _, gap := range s.Gaps {
		parts = append(parts, gap.Reason)
	}
	return strings.Join(parts, "; ")
}

func TestPodsTokensAndPrivileges(t *testing.T) {
	for pod, want := range map[string]string{
		"":                                   "token= privileged=false",
		noAutomount:                          "token=not mounted privileged=false",
		"automountServiceAccountToken: true": "token=mounted privileged=false",
		"automountServiceAccountToken: '{{ x }}'":                                  "token=mounted privileged=false",
		noAutomount + ", " + tokenVolume:                                           "token=mounted privileged=false",
		noAutomount + ", " + strings.Replace(tokenVolume, "path", "audience", 1):   "token=not mounted privileged=false",
		"volumes: '{{ x }}', " + privilegedPod:                                     "token= privileged=true",
		"containers: 3, initContainers: [7, {securityContext: {privileged: yes}}]": "token= privileged=true",
		"containers: [{securityContext: {privileged: '{{ x }}'}}]":                 "token= privileged=false",
	} {
		if got := spellContext(sourceAt(t, file("a.yaml", deployment(pod)), "a.yaml")); got != "wheel "+want {
			t.Errorf("%s: %s", pod, got)
		}
	}
}

func TestEveryChannelReadsContext(t *testing.T) {
	all := namespaceText + secretsText + accountText + deployment(privilegedPod+", "+tokenVolume)
	const pods = "potter no token=true; wheel token=mounted privileged=true; "
	overlay := func(objects, settings string) string {
		return file("k/all.yaml", objects+role("r")) + file("k/kustomization.yaml", "resources: [all.yaml]\n"+settings)
	}
	patch := func(kind, operation string) string {
		return "patches: [{target: {kind: " + kind + "}, patch: '[" + operation + "]'}]"
	}
	for name, c := range map[string]struct{ files, path, want string }{
		"manifest": {file("a.yaml", all), "a.yaml",
			pods + "Namespace/kiln baseline at a.yaml:3; Secret/key of potter at a.yaml:7"},
		"no level": {file("a.yaml", plainNamespaceText+role("r")), "a.yaml", ""},
		"helm": {file("c/Chart.yaml", "name: c\nversion: 1.0.0") + file("c/templates/a.yaml", all), "c",
			pods + "Namespace/kiln baseline at c/templates/a.yaml:3; Secret/{{namespace}}/key of potter at c/templates/a.yaml:7"},
		"olm": {file("csv.yaml", "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nspec: {install: {spec: {deployments: "+
			"[{name: wheel, spec: {template: {spec: {"+noAutomount+", "+privilegedPod+"}}}}], "+
			"permissions: [{serviceAccountName: potter, rules: [{verbs: [get]}]}]}}}"),
			"csv.yaml", "potter no token=false; wheel token=not mounted privileged=true"},
		"an overlay renames": {overlay(all, "namespace: yard\nnameSuffix: '-1'"), "k",
			"potter-1 no token=true; wheel-1 token=mounted privileged=true; " +
				"Namespace/yard baseline at k/all.yaml:3; Secret/yard/key-1 of potter at k/all.yaml:7"},
		"a patch sets a level": {overlay(plainNamespaceText, patch("Namespace",
			"{op: add, path: /metadata/labels, value: {pod-security.kubernetes.io/enforce: restricted}}")), "k",
			"Namespace/kiln restricted at k/all.yaml:1"},
		"a patch deletes the Namespace": {overlay(namespaceText,
			"patches: [{patch: '{apiVersion: v1, kind: Namespace, metadata: {name: kiln}, $patch: delete}'}]"), "k", ""},
		"a patch adds a privilege": {overlay(deployment("containers: [{name: a}]"), patch("Deployment",
			"{op: add, path: /spec/template/spec/containers/0/securityContext, value: {privileged: true}}")), "k",
			"wheel token= privileged=true"},
		"a patch removes one": {overlay(deployment(privilegedPod), patch("Deployment",
			"{op: remove, path: /spec/template/spec/containers/0}")), "k", "wheel token= privileged=false"},
		"a patch turns one off": {overlay(deployment(privilegedPod), patch("Deployment",
			"{op: add, path: /spec/template/spec/containers/0/securityContext, value: {privileged: false}}")), "k",
			"wheel token= privileged=false"},
		"a broken patch of a Namespace costs nothing else": {overlay(namespaceText+deployment(noAutomount),
			patch("Namespace", "{op: remove, path: /metadata/absent}")), "k", "wheel token=not mounted privileged=false"},
	} {
		if got := spellContext(sourceAt(t, c.files, c.path)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAChartOrOverlayWithOnlyContextIsNoSource(t *testing.T) {
	files := file("c/Chart.yaml", "name: c\nversion: 1.0.0") + file("c/values.yaml", "serviceAccount: none") +
		file("c/templates/a.yaml", namespaceText) +
		file("k/a.yaml", namespaceText) + file("k/kustomization.yaml", "resources: [a.yaml]")
	for _, source := range readAt(t, channeltest.Tree(files), memo.New(nil)).Sources {
		if !source.Loose() {
			t.Errorf("%s is a source", source.Name)
		}
	}
}
