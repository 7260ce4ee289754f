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
	for _, path := range modules {
		version += " " + path + "@"
		i := slices.IndexFunc(linked, func(module *debug.Module) bool { return module.Path == path })
		if i < 0 {
			continue // a test binary records no versions
		}
		version += linked[i].Version
		if replacement := linked[i].Replace; replacement != nil {
			version += "=>" + replacement.Path + "@" + replacement.Version
		}
	}
	return version + ")"
}
