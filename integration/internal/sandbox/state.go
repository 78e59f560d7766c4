package sandbox

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"text/template"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/program"
)

// readyFile is written last by Up, and holds the recipe.
const readyFile = "ready"

// The processes of a sandbox beside its hosts. Each has NAME.json and NAME.log.
const (
	gatewayDaemon = "gateway"
	proxyDaemon   = "proxy"
)

//go:embed config
var config embed.FS

// settings is what the templates in config can refer to.
var settings = map[string]any{
	"KubernetesVersion": program.KubernetesVersion,
	"EtcdVersion":       program.EtcdVersion,
	"CoreDNSImage":      CoreDNSImage,
	"PauseImage":        PauseImage,
	"GatewayIP":         gatewayIP,
	"ManagementIP":      hostIP(managementNumber),
	"ManagementPods":    podRange(managementNumber),
	"AllPodsRange":      allPodsRange,
	"HostPrefix6":       hostPrefix6,
	"PodPrefix6":        podPrefix6,
	"ServiceRange6":     serviceRange6,
	"ManagementIP6":     hostIP6(managementNumber),
	"ClusterDNSIP":      clusterDNSIP,
	"ServiceRange":      serviceRange,
	"LoadBalancerRange": loadBalancerRange,
	"VolumeCount":       volumeCount,
	"VolumeDir":         volumeDir,
}

// render fills in a file of config. The files and settings are fixed at compile
// time and a unit test renders them all, so a failure is a bug.
func (s *Sandbox) render(name string) string {
	var out strings.Builder
	values := maps.Clone(settings)
	values["DualStack"] = s.dualStack
	parsed := template.Must(template.ParseFS(config, "config/"+name))
	if err := parsed.Option("missingkey=error").Execute(&out, values); err != nil {
		panic(err)
	}
	return out.String()
}

// recipe identifies how this code makes a sandbox, so that Up replaces one that
// was made with other versions or settings.
func (s *Sandbox) recipe() string {
	files, _ := fs.Glob(config, "config/*")
	parts := [][]byte{[]byte(KonnectivityServerImage)}
	for _, file := range files {
		parts = append(parts, []byte(s.render(strings.TrimPrefix(file, "config/"))))
	}
	return cache.Digest(parts...)
}

// daemon returns the zero ID if the daemon was never started.
func (s *Sandbox) daemon(name string) process.ID {
	var id process.ID
	if err := load(s.path(name+".json"), &id); err != nil {
		return process.ID{}
	}
	return id
}

func load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("read %s: %w; delete that file and try again", path, err)
	}
	return nil
}

func store(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return cache.WriteFile(path, data, 0o600)
}
