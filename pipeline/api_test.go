package pipeline_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/reports"
	"github.com/rbacledger/rbacledger/schema"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

func TestNewConfigChecksAsAFileIsChecked(t *testing.T) {
	mill := pipeline.Component{Name: "mill", Repo: "."}
	withValues := func(profile pipeline.Profile) pipeline.Settings {
		return pipeline.Settings{Components: []pipeline.Component{{Name: "mill", Repo: ".", Profiles: []pipeline.Profile{profile}}}}
	}
	for want, settings := range map[string]pipeline.Settings{
		`the config: the component name "mill" is already used`: {Components: []pipeline.Component{mill, mill}},
		`the config: risk rule "secrets-list": unknown severity "hihg": use critical, high, medium, low or info`: {
			Risks: []pipeline.Risk{{ID: "secrets-list", Severity: "hihg"}}},
		"the config: an accepted finding needs a reason":            {Accept: []pipeline.Acceptance{{Rule: "secrets-list"}}},
		"the config: values must be a mapping, as in a values.yaml": withValues(pipeline.Profile{Name: "prod", Values: "[a]"}),
	} {
		if _, err := pipeline.NewConfig(settings); !errors.Is(err, pipeline.ErrUsage) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	settings := withValues(pipeline.Profile{Name: "prod", Values: "rbac: {create: true}"})
	settings.Publish.Pages = []pipeline.PublishedPage{{File: "{component}.md"}}
	config, err := pipeline.NewConfig(settings)
	if err != nil {
		t.Fatal(err)
	}
	if file, _ := filepath.Abs("mill.md"); config.Publishing().Pages[0].File != file || settings.Components[0].Repo != "." {
		t.Errorf("the config publishes %v, and the settings became %v", config.Publishing(), settings)
	}
}

func TestAMistypedNameIsAnError(t *testing.T) {
	path := synced("get", "get, list")
	defer os.RemoveAll(filepath.Dir(path))
	db, err := schema.OpenReadOnly(t.Context(), path)
	check(err)
	defer db.Close()
	digest, err := reports.LoadDigest(t.Context(), db, []string{"mill"}, nil)
	check(err)
	_, ofDigest := digest.Verdict("hihg")
	_, ofDiff := reports.Diff{Component: "mill", Tag: "v2.0.0"}.Judge(t.Context(), db, "hihg")
	for _, err := range []error{ofDigest, ofDiff} {
		if _, unknown := errors.AsType[*suggest.UnknownError](err); !unknown || !strings.Contains(err.Error(), `did you mean "high"`) {
			t.Errorf("got %v", err)
		}
	}
	if verdict, err := (reports.Diff{Component: "mill", Tag: "v2.0.0"}).Judge(t.Context(), db, ""); err != nil || verdict.Findings != 0 {
		t.Errorf("no severity gives %v, %v", verdict, err)
	}
	if err := reports.WriteBlame(io.Discard, nil, "markdwon"); !errors.Is(err, pipeline.ErrUsage) {
		t.Errorf("a mistyped format gives %v", err)
	}
	if err := reports.WriteBlame(io.Discard, nil, ""); err != nil {
		t.Errorf("no format gives %v", err)
	}
	for _, d := range []reports.Diff{{Component: "mil", Tag: "v2.0.0"}, {Component: "mill", Tag: "v2.0.9"}} {
		_, err := d.Changes(t.Context(), db)
		if _, unknown := errors.AsType[*suggest.UnknownError](err); !unknown {
			t.Errorf("%v gives %v", d, err)
		}
	}
	if changes, err := (reports.Diff{Component: "mill"}).Changes(t.Context(), db); err != nil || changes.To.Tag != "v2.0.0" {
		t.Errorf("no tag gives %v, %v", changes, err)
	}
}
