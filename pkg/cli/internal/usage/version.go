package usage

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"berth.dev/berth/pkg/project"
)

// OldestMinor is the oldest Kubernetes 1.x that Berth runs, and runs on.
const OldestMinor = 32

var release = regexp.MustCompile(`^[vV]?(1\.([1-9][0-9]{0,2})\.(?:0|[1-9][0-9]{0,2}))$`)

// KubernetesVersion returns the value of --version in the form v1.34.3. It accepts what the
// TenantCluster CRD accepts, so that an exported manifest can be applied.
func KubernetesVersion(value string) (string, error) {
	match := release.FindStringSubmatch(strings.TrimSpace(value))
	if match == nil {
		return "", fmt.Errorf("--version %q is not a whole Kubernetes release; give all three numbers, such as %s",
			value, project.DefaultKubernetesVersion)
	}
	if minor, _ := strconv.Atoi(match[2]); minor < OldestMinor {
		return "", fmt.Errorf("--version %q is too old; Berth runs Kubernetes from v1.%d.0 on", value, OldestMinor)
	}
	return "v" + match[1], nil
}
