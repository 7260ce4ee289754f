package kustomize

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// Job runs one build. A program that uses Channel must pass it to sandbox.ServeIfChild.
var Job = sandbox.Job[input, []builtObject]{Name: "kustomize", Run: run}

// inputFileName lets any file of an input serve as its folder's kustomization.
const inputFileName = "kustomization.yaml"

// input is the files of a build. Each has a folder of its own, and the last is the root.
type input []string

// builtObject is one object of a build, without locations.
type builtObject struct {
	// Origin counts the input's objects from 1. It is 0 where a patch has replaced the whole object.
	Origin int `json:",omitempty"`
	rbac.Objects
}

func inputFolder(index int) string { return fmt.Sprintf("input-%d-", index) }

func buildInput(files input) ([]*resource.Resource, error) {
	disk := filesys.MakeFsInMemory()
	root := ""
	for i, text := range files {
		root = filepath.Join(filesys.Separator, inputFolder(i))
		if err := disk.WriteFile(filepath.Join(root, inputFileName), []byte(text)); err != nil {
			return nil, err
		}
	}
	defer forgetCustomSchema()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(disk, root)
	if err != nil {
		return nil, err
	}
	return resources.Resources(), nil
}

func run(files input) ([]builtObject, error) {
	resources, err := buildInGroups(files)
	if err != nil {
		return nil, err
	}
	var built []builtObject
	for _, r := range resources {
		o, err := parseBuilt(r)
		if err != nil {
			return nil, err
		}
		if !o.Empty() {
			built = append(built, o)
		}
	}
	return built, nil
}

// forgetCustomSchema keeps one build's schema from the next. The built-in one stays, as it is slow to load.
func forgetCustomSchema() {
	if openapi.GetSchemaVersion() != kubernetesapi.DefaultOpenAPI {
		openapi.ResetOpenAPI()
	}
}

func parseBuilt(r *resource.Resource) (builtObject, error) {
	if !isOfInterest(r.GetKind()) && manifest.ContextWords[r.GetKind()] == "" {
		return builtObject{}, nil
	}
	origin := originOf(r)
	// Without its number, an object's text repeats from build to build and is parsed once.
	annotations := r.GetAnnotations()
	delete(annotations, originKey)
	if err := r.SetAnnotations(annotations); err != nil {
		return builtObject{}, err
	}
	text, err := jsonOf(r)
	if bytes.Contains(text, []byte(`\`)) {
		text, err = r.AsYAML() // slower, but an escape inside a placeholder would be read as written
	}
	if err != nil {
		return builtObject{}, err
	}
	objects := manifest.Parse(text).Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	return builtObject{origin, objects}, nil
}

func originOf(r *resource.Resource) int {
	origin, _ := strconv.Atoi(r.GetAnnotations(originKey)[originKey]) // a patch may have replaced it
	return origin
}

// jsonOf gives what r.MarshalJSON does, which writes YAML and parses it again.
func jsonOf(r *resource.Resource) ([]byte, error) {
	values, err := r.Map()
	if err != nil {
		return nil, err
	}
	return json.Marshal(values)
}
