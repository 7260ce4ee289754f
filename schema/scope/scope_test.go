package scope

import (
	"slices"
	"testing"
)

func TestAScopeReadsAsItIsWritten(t *testing.T) {
	for text, namespaces := range map[string][]string{
		"cluster": nil, "namespace cluster": {"cluster"}, "namespace ops, {{namespace}}": {"ops", "{{namespace}}"},
	} {
		if got, err := Parse(text); err != nil || !slices.Equal(got, namespaces) || Of(namespaces) != text {
			t.Errorf("%q reads as %q, %v, and is written %q", text, got, err, Of(namespaces))
		}
	}
	if got := Of([]string{"ops", Everywhere}); got != "cluster" {
		t.Errorf("a namespace and the cluster gave %q", got)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"ops", "namespace", "namespace ", "namespace a,", "namespace *", "Cluster"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q reads as %q", text, got)
		}
	}
}
