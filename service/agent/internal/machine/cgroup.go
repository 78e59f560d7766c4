package machine

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
)

var driverFlag = regexp.MustCompile(`(?m)^[^#\n]*--cgroup-driver[= ]+(\w+)`)

// cgroupDriver returns the driver that the kubelet's configuration must name, or "" if that does not matter or is not known.
// Pods restart over and over, or never start, where the kubelet and the runtime differ.
func (m *Machine) cgroupDriver(ctx context.Context) (driver string, err error) {
	// A runtime that does not answer fails a check of its own.
	_ = m.withRuntime(ctx, 5*time.Second, func(ctx context.Context, c runtimeClient) error {
		driver = c.silentDriver(ctx)
		return nil
	})
	for _, file := range []string{"/etc/sysconfig/kubelet", "/etc/default/kubelet"} {
		// A flag wins over the configuration.
		if flag := driverFlag.FindStringSubmatch(m.read(file)); flag != nil && driver != "" && flag[1] != driver {
			return "", fmt.Errorf("%s gives the kubelet the cgroup driver %s, and the runtime has %s; make them the same", file, flag[1], driver)
		} else if flag != nil {
			return "", nil
		}
	}
	return driver, nil
}

// silentDriver returns the driver of a containerd that is too old to tell the kubelet. From any other runtime, the kubelet takes it.
func (c runtimeClient) silentDriver(ctx context.Context) string {
	if _, err := c.RuntimeConfig(ctx, &cri.RuntimeConfigRequest{}); err == nil {
		return ""
	}
	var config struct {
		Containerd struct {
			DefaultRuntimeName string
			Runtimes           map[string]struct{ Options struct{ SystemdCgroup bool } }
		}
	}
	status, _ := c.Status(ctx, &cri.StatusRequest{Verbose: true})
	if json.Unmarshal([]byte(status.GetInfo()["config"]), &config) != nil {
		return ""
	}
	switch runtime, known := config.Containerd.Runtimes[config.Containerd.DefaultRuntimeName]; {
	case !known:
		return ""
	case runtime.Options.SystemdCgroup:
		return "systemd"
	default:
		return "cgroupfs"
	}
}
