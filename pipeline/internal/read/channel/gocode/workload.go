package gocode

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
)

// kindPodPart stands for each struct on the way from a workload to its pods' account.
const kindPodPart = "PodPart"

var (
	workloadPackages = []string{"k8s.io/api/apps/", "k8s.io/api/batch/", "k8s.io/api/extensions/", corePackage}
	// podPath are the fields that lead from a workload to its pods' spec, and accountFields name the account there.
	podPath       = []string{"Spec", "JobTemplate", "Template"}
	accountFields = []string{"ServiceAccountName", "DeprecatedServiceAccount"}
)

// workloadKind returns the kind that a type has here if it is a workload or a part of one, and otherwise "".
func workloadKind(importPath, name string) string {
	owner, isSpec := strings.CutSuffix(name, "Spec")
	owner = strings.TrimSuffix(owner, "Template")
	switch {
	case !isWorkload(owner):
	case !slices.ContainsFunc(workloadPackages, func(p string) bool { return strings.HasPrefix(importPath, p) }):
	case isSpec:
		return kindPodPart
	case owner == name:
		return name
	}
	return ""
}

func isWorkload(kind string) bool { return slices.Contains(manifest.WorkloadKinds, kind) }

func (r *record) holdsPods() bool { return r.kind == kindPodPart || isWorkload(r.kind) }

// buildsWorkload reports whether code names the account of pods, or has a workload with a pod template.
func buildsWorkload(code []byte) bool {
	has := func(text string) bool { return bytes.Contains(code, []byte(text)) }
	hasLiteral := func(kind string) bool { return hasFilledLiteral(code, kind+"{") }
	return has("ServiceAccountName:") || has("ServiceAccountName =") ||
		has("Template") && slices.ContainsFunc([]string{"Deployment", "DaemonSet", "StatefulSet", "Job"}, hasLiteral)
}

// addWorkload skips a workload that names no account, because code that was not followed may give it one.
func (r *fileResult) addWorkload(e *evaluator, built *record) {
	accounts := e.names(e.either(append(e.accountsIn(built, 0), nil), false))
	if accounts[0] == "" {
		return
	}
	for _, object := range objectsOf(e, built) {
		var found rbac.Objects
		for _, account := range accounts {
			if e.spend(1) {
				found.Workloads = append(found.Workloads, rbac.Workload{Object: object, Account: account})
			}
		}
		r.add(built.origin, found)
	}
}

// accountsIn returns the values of the account fields at or below v. A CronJob's lie deepest, five levels down.
func (e *evaluator) accountsIn(v value, depth int) []value {
	var accounts []value
	for _, option := range e.options(v) {
		r, ok := option.(*record)
		if !ok || depth > 5 || !e.spend(1) {
			continue
		}
		for _, field := range accountFields {
			if account := r.get(field); account != nil {
				accounts = append(accounts, account)
				break
			}
		}
		for _, field := range podPath {
			accounts = append(accounts, e.accountsIn(r.get(field), depth+1)...)
		}
	}
	return accounts
}
