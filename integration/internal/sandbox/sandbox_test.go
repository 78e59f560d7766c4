package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/cgroup"
	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/program"
)

// onDisk returns a sandbox that has a folder and no processes.
func onDisk(t *testing.T) *Sandbox {
	t.Helper()
	t.Setenv("BERTH_CACHE", t.TempDir())
	s, err := locate("test")
	must(t, err)
	must(t, os.MkdirAll(s.dir, 0o700))
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDownClearsWhatACrashOrRebootLeft(t *testing.T) {
	s := onDisk(t)
	// The stored pid now belongs to this test, which must survive.
	stale := process.ID{PID: os.Getpid(), Boot: "an earlier boot", Started: "1"}
	group := filepath.Join(t.TempDir(), "group")
	for _, dir := range []string{s.path("hosts", "booted"), s.path("hosts", "half-made"), group + "/kubepods"} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	must(t, store(s.path(gatewayDaemon+".json"), stale))
	must(t, store(s.path("hosts", "booted", "host.json"), hostState{Number: 3, Init: stale, Cgroup: cgroup.Group{Dirs: []string{group}}}))

	if err := s.Command(t.Context(), "true").Run(); err == nil || !strings.Contains(err.Error(), "is not running") {
		t.Errorf("Command: %v, want a refusal", err)
	}
	must(t, Down(t.Context(), s.Name))
	must(t, Down(t.Context(), s.Name))
	for _, path := range []string{s.dir, s.dir + ".lock", group} {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left: %v", path, err)
		}
	}
}

func TestDownRefuses(t *testing.T) {
	s := onDisk(t)
	t.Setenv(insideVariable, s.dir)
	for name, want := range map[string]string{
		"": "cannot name", "..": "cannot name", "a/b": "cannot name", "Demo": "cannot name", s.Name: "from inside",
	} {
		if err := Down(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Down(%q): %v, want %q", name, err, want)
		}
	}
}

func TestSetName(t *testing.T) {
	s := onDisk(t)
	must(t, os.WriteFile(s.path(namesFile), nil, 0o600))
	for _, call := range []struct {
		name, ip string
		refused  bool
	}{
		{name: "api.test", ip: "10.78.0.1"},
		{name: "other.api.test", ip: "10.78.0.2"},
		{name: "API.test.", ip: "10.78.0.3"},
		{name: "two words", ip: "10.78.0.4", refused: true},
		{name: "api.test", ip: "10.78.0", refused: true},
	} {
		if err := s.SetName(call.name, call.ip); (err != nil) != call.refused {
			t.Errorf("SetName(%q, %q): %v", call.name, call.ip, err)
		}
	}
	got, err := os.ReadFile(s.path(namesFile))
	must(t, err)
	if diff := cmp.Diff("10.78.0.2 other.api.test\n10.78.0.3 api.test\n", string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestVersionsAreTheManagementClustersAndThoseRecorded(t *testing.T) {
	s := onDisk(t)
	for _, version := range []string{"v1.32.3", "1.33.4", "1.32.3", "v" + program.KubernetesVersion} {
		must(t, s.recordVersion(version))
	}
	got, err := s.versions()
	must(t, err)
	if diff := cmp.Diff([]string{program.KubernetesVersion, "1.32.3", "1.33.4"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNumberFor(t *testing.T) {
	hosts := []*Host{{Name: "a", number: 3}, {Name: "c", number: 5}}
	for name, want := range map[string]int{"a": 3, "c": 5, "new": 4} {
		if got, err := numberFor(name, hosts); got != want {
			t.Errorf("numberFor(%q) = %d, %v, want %d", name, got, err, want)
		}
	}
}

func TestDebianMirror(t *testing.T) {
	for sources, want := range map[string]string{
		"":                             defaultDebianMirror,
		"mirror+file:/etc/apt/mirrors": defaultDebianMirror,
		"cdrom://disc/ https://a.example/debian/ http://b.example/debian/": "https://a.example/debian",
	} {
		if got := debianMirror(strings.Fields(sources)); got != want {
			t.Errorf("debianMirror(%q) = %q, want %q", sources, got, want)
		}
	}
}

func TestPrivileged(t *testing.T) {
	for status, want := range map[string]bool{
		"CapEff:\t000001fffeffffff\n":                            true,
		"CapEff:\t00000000a80425fb\nCapBnd:\t000001ffffffffff\n": false,
		"": false,
	} {
		if got := privileged(status); got != want {
			t.Errorf("privileged(%q) = %t", status, got)
		}
	}
}

func TestWithoutProxies(t *testing.T) {
	got := withoutProxies([]string{"HTTPS_PROXY=a", "GOPROXY=b", "http_proxy=c", "NOTE=http_proxy"})
	if diff := cmp.Diff([]string{"GOPROXY=b", "NOTE=http_proxy"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestConfigRenders(t *testing.T) {
	files, err := config.ReadDir("config")
	must(t, err)
	for _, file := range files {
		text := new(Sandbox).render(file.Name())
		if text == "" {
			t.Errorf("%s is empty", file.Name())
		}
		if filepath.Ext(file.Name()) != ".yaml" {
			continue
		}
		for document := range strings.SplitSeq(text, "\n---\n") {
			if _, err := yaml.YAMLToJSONStrict([]byte(document)); err != nil {
				t.Errorf("%s: %v", file.Name(), err)
			}
		}
	}
}
