package usage

import (
	"fmt"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/project"
)

// OldestMinor is the oldest Kubernetes 1.x that Berth runs, and runs on.
const OldestMinor = 32

// KubernetesVersion returns the value of --version in the form v1.34.3. It accepts what the
// TenantCluster CRD accepts, so that an exported manifest can be applied.
func KubernetesVersion(value string) (string, error) {
	version, whole := kubeversion.Whole(value)
	if minor := kubeversion.Minor(version); minor > 0 && minor < OldestMinor {
		return "", fmt.Errorf("--version %q is too old; Berth runs Kubernetes from v1.%d.0 on", value, OldestMinor)
	} else if !whole {
		return "", fmt.Errorf("--version %q is not a whole Kubernetes release; give all three numbers, such as %s", value, project.DefaultKubernetesVersion)
	}
	return version, nil
}
