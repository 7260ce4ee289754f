//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestCronJobExampleIsAccepted(t *testing.T) {
	text, err := os.ReadFile("../../../../scheduler/examples/cronjob.yaml")
	must(t, err)
	c, hasCronJob := startCluster(t), false
	c.create(t, newObject("v1", "Namespace", "", "audit"))
	for document := range strings.SplitSeq(string(text), "\n---") {
		body, err := yaml.YAMLToJSONStrict([]byte(document))
		must(t, err)
		var o object
		must(t, json.Unmarshal(body, &o))
		o.Metadata.Namespace, hasCronJob = "audit", hasCronJob || o.Kind == "CronJob"
		must(t, c.Post(t.Context(), o.collection()+"?dryRun=All&fieldValidation=Strict", json.RawMessage(body), nil))
	}
	if !hasCronJob {
		t.Error("the example holds no CronJob")
	}
}
