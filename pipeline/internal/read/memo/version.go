package memo

import (
	"runtime/debug"
	"slices"
	"strconv"
)

// CodeVersion identifies the code that computes a result: our own by a revision, and each library by the version of
// its module in this binary. So upgrading Helm, say, reads every chart again without anyone having to remember it.
func CodeVersion(revision int, modules ...string) string {
	var linked []*debug.Module
	if build, ok := debug.ReadBuildInfo(); ok {
		linked = build.Deps
	}
	return codeVersion(revision, modules, linked)
}

func codeVersion(revision int, modules []string, linked []*debug.Module) string {
	version := "(" + strconv.Itoa(revision)
	for _, module := range linked {
		if !slices.Contains(modules, module.Path) {
			continue
		}
		version += " " + module.Path + "@" + module.Version
		if module.Replace != nil {
			version += "=>" + module.Replace.Path + "@" + module.Replace.Version
		}
	}
	return version + ")"
}
