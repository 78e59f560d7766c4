// Package project says which build of Berth this is.
package project

import (
	"runtime"
	"runtime/debug"
)

// version may be replaced at link time.
var version = "0.3.0"

// DefaultKubernetesVersion is the newest Kubernetes release that this build was tested with.
const DefaultKubernetesVersion = "v1.34.3"

// KubernetesVersions returns the release of each supported minor version that this build was tested with.
func KubernetesVersions() []string {
	return []string{"v1.32.3", "v1.33.4", "v1.34.3", "v1.35.4", "v1.36.3", "v1.37.2"}
}

// Info describes a build.
type Info struct {
	// Version is Berth's release.
	Version string `json:"version"`
	// Commit is the source revision, where the build recorded one.
	Commit string `json:"commit,omitempty"`
	// GoVersion is the compiler's release.
	GoVersion string `json:"goVersion"`
	// Platform is the operating system and architecture.
	Platform string `json:"platform"`
}

// Build describes the running program.
func Build() Info {
	info := Info{Version: version, GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = setting.Value
			}
		}
	}
	return info
}
