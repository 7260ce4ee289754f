package markers

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUses(t *testing.T) {
	for body, want := range map[string]uses{
		"var l v1.PodList; r.List(ctx, &l)":                 {Lists: []string{"Pod"}},
		"l := &v1.PodList{}; r.Client.List(ctx, l, opts)":   {Lists: []string{"Pod"}},
		"l := &v1.PodList{}; r.APIReader.List(ctx, l)":      {},
		"o := v1.ListOptions{}; c.Pods(ns).List(ctx, o)":    {},
		"ctrl.SetControllerReference(anvil, svc, scheme)":   {Owners: []string{"Anvil"}},
		"ctrl.SetOwnerReference(anvil, svc, scheme)":        {},
		"ctrl.SetControllerReference(other, anvil, scheme)": {},
	} {
		text := "package p\n\n// +kubebuilder:rbac:verbs=get\n\nfunc f(anvil *v1.Anvil) {" + body + "}\n"
		if diff := cmp.Diff(want, scanGo([]byte(text)).Uses); diff != "" {
			t.Errorf("%s (-want +got):\n%s", body, diff)
		}
	}
}
