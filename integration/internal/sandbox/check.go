package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"berth.dev/berth/integration/internal/cgroup"
)

// Check returns the reason why no sandbox can run on this machine, or nil. It is
// quick and changes nothing.
func Check() error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("the sandbox is made of Linux namespaces, and this is %s; use a Linux machine", runtime.GOOS)
	}
	if os.Geteuid() != 0 {
		return errors.New(`the sandbox needs root to make namespaces; run this under sudo env "PATH=$PATH"`)
	}
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return err
	}
	if !privileged(string(status)) {
		return errors.New("the sandbox needs CAP_SYS_ADMIN and CAP_NET_ADMIN, which root lacks here; in a container, use --privileged")
	}
	_, err = cgroup.Place(os.DirFS("/"), "berth")
	return err
}

func privileged(status string) bool {
	const netAdmin, sysAdmin = 1 << 12, 1 << 21
	_, rest, _ := strings.Cut(status, "CapEff:")
	var capabilities uint64
	_, err := fmt.Sscanf(rest, "%x", &capabilities)
	return err == nil && capabilities&netAdmin != 0 && capabilities&sysAdmin != 0
}
