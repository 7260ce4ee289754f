package kustomize

import (
	"fmt"
	"testing"
)

func TestParseRemote(t *testing.T) {
	for written, want := range map[string]string{
		"https://git.example/a/b//c/d?ref=v1&timeout=9": "git https://git.example/a/b v1 c/d",
		"https://git.example/a/sub/b.git/c?version=v1":  "git https://git.example/a/sub/b.git v1 c",
		"github.com/a/b/c/d?ref=main":                   "git https://github.com/a/b main c/d",
		"git::https://git.example/a/b":                  "git https://git.example/a/b  .",
		"git@git.example:a/b.git//c":                    "git git@git.example:a/b.git  c",
		"ssh://git@git.example:2222/a/b/c":              "git ssh://git@git.example:2222/a/b  c",
		"https://git.example/org/a/_git/b/c":            "git https://git.example/org/a/_git/b  c",
		"https://files.example/a/b/v1/install.yaml":     "file https://files.example/a/b/v1/install.yaml  .",
	} {
		reference, within := parseRemote(written)
		if got := fmt.Sprint(reference.Kind, " ", reference.URL, " ", reference.Version, " ", within); got != want {
			t.Errorf("%s:\nwant %s\ngot  %s", written, want, got)
		}
	}
}
