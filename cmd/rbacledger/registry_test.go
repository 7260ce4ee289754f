package main

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

const (
	registryUser     = "auditor"
	registryPassword = "a-registry-password"
)

var listeningOn = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)

// realRegistry is the docker-registry program on 127.0.0.1, to which the helm program pushes the chart team/mill.
type realRegistry struct {
	t               *testing.T
	dir, host, helm string
	stop            func()
}

func startRegistry(t *testing.T, withLogin bool) *realRegistry {
	r := &realRegistry{t: t, dir: t.TempDir(), helm: tool(t, "helm")}
	program := tool(t, "docker-registry")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(t.TempDir(), "config.json"))
	config := "version: 0.1\nhttp: {addr: '127.0.0.1:0'}\n"
	config += fmt.Sprintf("storage: {filesystem: {rootdirectory: %q}}\n", r.dir)
	if withLogin {
		hash, err := bcrypt.GenerateFromPassword([]byte(registryPassword), bcrypt.MinCost)
		must(t, err)
		users := r.write("htpasswd", registryUser+":"+string(hash))
		config += fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", users)
	}
	cmd := exec.CommandContext(t.Context(), program, "serve", r.write("config.yaml", config))
	log, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	r.stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(r.stop)
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(log, &said)); lines.Scan(); {
		if match := listeningOn.FindStringSubmatch(lines.Text()); match != nil {
			r.host = match[1]
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return r
		}
	}
	t.Fatalf("the registry did not start:\n%s", said.String())
	return nil
}

func (r *realRegistry) write(name, text string) string {
	path := filepath.Join(r.dir, name)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(r.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (r *realRegistry) runHelm(args ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), r.helm, args...)
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(registryPassword)
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("helm %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

func (r *realRegistry) push(version string, rules ...string) {
	r.t.Helper()
	r.write("mill/Chart.yaml", "{apiVersion: v2, name: mill, version: "+version+"}")
	r.write("mill/templates/role.yaml", clusterRole("mill", rules...)+boundTo("mill", "miller"))
	r.runHelm("package", "mill")
	r.runHelm("push", "--plain-http", "mill-"+version+".tgz", "oci://"+r.host+"/team")
}

// damage changes a byte of a version's archive in the registry's storage.
func (r *realRegistry) damage(version string) {
	r.t.Helper()
	archive, err := os.ReadFile(filepath.Join(r.dir, "mill-"+version+".tgz"))
	must(r.t, err)
	for _, path := range filesHolding(r.t, filepath.Join(r.dir, "docker"), string(archive)) {
		must(r.t, os.WriteFile(path, append([]byte("x"), archive[1:]...), 0o600))
	}
}

func filesHolding(t *testing.T, dir, text string) (paths []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(string(data), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// followChart makes the config's one component the chart at a URL. More are further keys of it.
func (w *workspace) followChart(url, more string) {
	w.configure(fmt.Sprintf("  - {name: mill, repo: %q, %s}\nfetch: {retries: 0}\n", url, more))
}

func (w *workspace) syncFails(parts ...string) {
	w.t.Helper()
	got := w.exits(4, "sync")
	contains(w.t, got.stdout+got.stderr, parts...)
	if strings.Contains(got.stdout+got.stderr, registryPassword) {
		w.t.Errorf("the password is shown:\n%s%s", got.stdout, got.stderr)
	}
}

func TestChartsInARealRegistry(t *testing.T) {
	r := startRegistry(t, false)
	r.push("1.0.0", "get pods")
	r.push("1.1.0+build.7", "get,list pods")
	const changes = "SELECT tag, change, verb, resource FROM changes ORDER BY tag"
	w := newWorkspace(t)
	w.followChart("oci://"+r.host+"/team", "")
	w.syncFails("must end with the chart's name")
	w.followChart("oci://"+r.host+"/team/mill", "")
	w.ok("sync")
	w.expect("SELECT tag, kind, released_at > '2020' FROM releases ORDER BY seq",
		"1.0.0|chart|1", "1.1.0+build.7|chart|1")
	w.expect(changes, "1.1.0+build.7|added|list|pods")

	// What was downloaded is not asked for again, and a bad version holds up no other.
	r.damage("1.0.0")
	w.ok("sync", "--reread")
	r.push("1.2.0", "create pods")
	r.damage("1.2.0")
	r.push("1.3.0", "get,list pods", "get nodes")
	w.syncFails("1.2.0", "but the registry says sha256:")
	w.expect(changes, "1.1.0+build.7|added|list|pods", "1.3.0|added|get|nodes")

	r.push("1.2.0", "get,list pods")
	r.push("1.3.0", "get,list pods", "list secrets")
	w.ok("sync")
	w.expect("SELECT tag FROM events WHERE event = 'moved'", "1.3.0")
	contains(t, w.exits(3, "diff", "mill", "1.2.0", "1.3.0", "--fail-on", "critical").stdout, "secrets")

	r.stop()
	w.ok("sync", "--offline")
	w.syncFails("list the tags of oci://" + r.host)
	w.expect(changes, "1.1.0+build.7|added|list|pods", "1.3.0|added|list|secrets")
}

func TestChartsInARealRegistryThatWantsALogin(t *testing.T) {
	r := startRegistry(t, true)
	r.runHelm("registry", "login", "--plain-http", "--username", registryUser, "--password-stdin", r.host)
	r.push("1.0.0", "get pods")
	url := "oci://" + r.host + "/team/mill"
	syncsAnew := func(url, more string) {
		t.Helper()
		w := newWorkspace(t)
		w.followChart(url, more)
		w.ok("sync")
		w.expect("SELECT tag, verb, resource FROM permissions", "1.0.0|get|pods")
		must(t, os.Remove(w.config))
		if paths := filesHolding(t, w.dir, registryPassword); paths != nil {
			t.Errorf("the password is stored in %v", paths)
		}
	}
	syncsAnew(url, "")
	dockerConfig := filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
	must(t, os.Rename(os.Getenv("HELM_REGISTRY_CONFIG"), dockerConfig))
	syncsAnew(url, "")
	must(t, os.Remove(dockerConfig))

	const withToken = "auth: {username: " + registryUser + ", token_env: REGISTRY_TOKEN}"
	t.Setenv("REGISTRY_TOKEN", registryPassword)
	syncsAnew(url, withToken)
	syncsAnew("oci://"+registryUser+":"+registryPassword+"@"+r.host+"/team/mill", "")

	w := newWorkspace(t)
	w.followChart(url, "")
	w.syncFails("access refused (HTTP 401)", "set auth.token_env")
	t.Setenv("REGISTRY_TOKEN", registryPassword+"-of-old")
	w.followChart(url, withToken)
	w.syncFails("the registry did not accept the token in $REGISTRY_TOKEN")
	if paths := filesHolding(t, w.dir, registryPassword); paths != nil {
		t.Errorf("the password is stored in %v", paths)
	}
}

func TestAHelmRepositoryWhoseChartsAreInARealRegistry(t *testing.T) {
	r := startRegistry(t, false)
	r.push("1.0.0", "get pods")
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "entries: {mill: [{version: 1.0.0, urls: ['oci://%s/team/mill:1.0.0']}]}", r.host)
	}))
	defer index.Close()
	w := newWorkspace(t)
	w.followChart(index.URL+"/index.yaml", "")
	w.ok("sync")
	w.expect("SELECT tag, verb, resource FROM permissions", "1.0.0|get|pods")
}
