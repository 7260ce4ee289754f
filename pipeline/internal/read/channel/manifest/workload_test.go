package manifest

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

func TestNoFieldOfAPodThatIsReadIsPruned(t *testing.T) {
	seen := map[reflect.Type]bool{}
	for pending := []reflect.Type{reflect.TypeFor[PodOwner]()}; len(pending) > 0; pending = pending[1:] {
		switch next := pending[0]; {
		case seen[next]:
		case next.Kind() == reflect.Pointer || next.Kind() == reflect.Slice:
			pending = append(pending, next.Elem())
		case next.Kind() == reflect.Struct:
			seen[next] = true
			for field := range next.Fields() {
				if key := field.Tag.Get("json"); key != "" && !slices.Contains(workloadKeys, key) {
					t.Errorf("workloadKeys lacks %q", key)
				}
				pending = append(pending, field.Type)
			}
		}
	}
}

func TestAPrunedWorkloadReadsAsTheWholeOne(t *testing.T) {
	whole := yamltext.Document{Text: []byte(`apiVersion: batch/v1
metadata:
  labels:
    version: "1"
  name: sweep
  namespace: ops
kind: CronJob
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          containers:
          - args:
            - "serviceAccountName: other"
            securityContext:
              privileged: true
          automountServiceAccountToken: false
          volumes:
          - projected:
              sources:
              - serviceAccountToken:
                  path: token
          serviceAccountName: {{ .Account }}
`)}
	m := triage(whole)
	part, want := partToParse(whole, m), parseDocument(whole.Text, m)
	if len(part) >= len(whole.Text) || len(want.Workloads) != 1 || !want.Workloads[0].Privileged {
		t.Fatalf("%q is parsed for %+v", part, want)
	}
	if diff := cmp.Diff(want, parseDocument(part, m)); diff != "" {
		t.Errorf("(-whole +pruned):\n%s", diff)
	}
}
