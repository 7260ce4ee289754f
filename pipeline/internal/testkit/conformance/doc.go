// Package conformance holds who-can against a real Kubernetes authorizer. It has only tests, which need the build tag
// conformance, and git, etcd, kube-apiserver and kube-controller-manager on PATH:
//
//	go test -v -tags conformance ./pipeline/internal/testkit/conformance/
//
// RBACLEDGER_CONFORMANCE_SEED picks other random roles. RBACLEDGER_CONFORMANCE_REPO names a local repository whose
// latest release is compared as well, and RBACLEDGER_CONFORMANCE_TAGS limits its tags as the config's tags does.
package conformance
