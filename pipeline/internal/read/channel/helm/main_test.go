package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const appChart = "-- app/Chart.yaml --\n{apiVersion: v2, name: app, version: 1.0.0}\n"

func TestMain(m *testing.M) {
	sandbox.ServeIfChild(Job)
	defer sandbox.Shutdown()
	m.Run()
}

// role is the text of a ClusterRole that may get pods.
func role(name string) string {
	return "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: " + name +
		"\nrules:\n- apiGroups: ['']\n  resources: [pods]\n  verbs: [get]\n"
}

func readArchive(t *testing.T, archive string, profiles ...channel.Profile) channel.Result {
	t.Helper()
	release := channeltest.Release(channeltest.Tree(archive))
	release.Profiles = profiles
	return channeltest.Read(t, Channel, release)
}

// summary lists the roles and gaps of each source with their places.
func summary(result channel.Result) []string {
	var lines []string
	for _, s := range result.Sources {
		for _, r := range s.Roles {
			line := fmt.Sprintf("%s: %s %s:%d", s.Name, r.Name, r.At.Path, r.At.Line)
			if r.Partial {
				line += " partial"
			}
			lines = append(lines, line)
		}
		for _, g := range s.Gaps {
			lines = append(lines, fmt.Sprintf("%s: gap %s:%d", s.Name, g.At.Path, g.At.Line))
		}
	}
	slices.Sort(lines)
	return lines
}

func notes(s rbac.Source, kind rbac.NoteKind) []string {
	var lines []string
	for _, n := range s.Notes {
		if n.Kind == kind {
			lines = append(lines, fmt.Sprintf("%s:%d", n.At.Path, n.At.Line))
		}
	}
	return lines
}

// explains reports whether a gap or a note holds text.
func explains(result channel.Result, text string) bool {
	return slices.ContainsFunc(result.Sources, func(s rbac.Source) bool {
		return slices.ContainsFunc(s.Gaps, func(g rbac.Gap) bool { return strings.Contains(g.Reason, text) }) ||
			slices.ContainsFunc(s.Notes, func(n rbac.Note) bool { return strings.Contains(n.Text, text) })
	})
}

func equal[T any](t *testing.T, got []T, want ...T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func pack(t *testing.T, archive string, more ...txtar.File) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		t.Fatal(err)
	}
	w := tar.NewWriter(zipped)
	for _, f := range append(txtar.Parse([]byte(archive)).Files, more...) {
		if err := w.WriteHeader(&tar.Header{Name: f.Name, Mode: 0o644, Size: int64(len(f.Data))}); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write(f.Data); err != nil {
			t.Fatal(err)
		}
	}
	if w.Close() != nil || zipped.Close() != nil {
		t.Fatal("the archive cannot be written")
	}
	return packed.Bytes()
}

func readFiles(t *testing.T, files map[string][]byte) channel.Result {
	t.Helper()
	var b tree.Builder
	for name, content := range files {
		b.Add(name, tree.File, content)
	}
	return channeltest.Read(t, Channel, channeltest.Release(b.Tree()))
}
