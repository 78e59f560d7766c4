package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/progress"
	"berth.dev/berth/internal/postgrestest"
)

// systemPath is where the sandbox looks for the machine's programs. The caller's
// own PATH may lack the sbin folders.
const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// requirements maps Debian's and Ubuntu's packages to what the sandbox takes from
// each. Looking for the program lets one from another source count.
var requirements = map[string]func() string{
	"busybox-static":              finder("busybox"),
	"conntrack":                   finder("conntrack"),
	"containerd":                  finder("containerd"),
	"containernetworking-plugins": cniDir,
	"iproute2":                    finder("ip"),
	"ipset":                       finder("ipset"),
	"iptables":                    finder("xtables-legacy-multi"),
	"runc":                        finder("runc"),
	"tini":                        finder("tini-static"),
	"util-linux":                  finder("nsenter"),
}

func finder(name string) func() string {
	return func() string { return systemProgram(name) }
}

// systemProgram returns the path of one of the machine's programs, or "".
func systemProgram(name string) string {
	for _, dir := range filepath.SplitList(systemPath) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

func cniDir() string {
	return dirOf("/usr/lib/cni/ptp", "/usr/libexec/cni/ptp", "/opt/cni/bin/ptp")
}

func xtablesDir() string {
	return dirOf("/usr/lib/*/xtables/libxt_comment.so", "/usr/lib*/xtables/libxt_comment.so")
}

// dirOf returns the folder of the first file that matches a pattern, or "".
func dirOf(patterns ...string) string {
	for _, pattern := range patterns {
		if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
			return filepath.Dir(matches[0])
		}
	}
	return ""
}

func missingPackages(wanted map[string]func() string) []string {
	var missing []string
	for name, find := range wanted {
		if find() == "" {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return missing
}

func installPackages(ctx context.Context, wanted map[string]func() string) error {
	lock, err := cache.Path("packages")
	if err != nil {
		return err
	}
	unlock, err := cache.Lock(ctx, lock)
	if err != nil {
		return err
	}
	defer unlock()

	missing := missingPackages(wanted)
	if len(missing) == 0 {
		return nil
	}
	list := strings.Join(missing, " ")
	apt := systemProgram("apt-get")
	if apt == "" {
		return fmt.Errorf("programs are missing and there is no apt-get; install this system's packages for: %s", list)
	}
	progress.Printf("Installing with apt-get: %s", list)
	run := func(args ...string) error {
		cmd := exec.CommandContext(ctx, apt, append([]string{"-qq", "-o", "DPkg::Lock::Timeout=300"}, args...)...)
		cmd.Env = append(os.Environ(), "PATH="+systemPath, "DEBIAN_FRONTEND=noninteractive")
		_, err := output(cmd, "apt-get "+args[0])
		return err
	}
	// One unreachable source fails the update, though the others may be enough.
	if err := run("update"); err != nil {
		progress.Printf("%v", err)
	}
	if err := run(append([]string{"install", "--yes", "--no-remove", "--no-install-recommends"}, missing...)...); err != nil {
		return fmt.Errorf("install these packages by hand: %s: %w", list, err)
	}
	if missing := missingPackages(wanted); len(missing) > 0 {
		return fmt.Errorf("the programs of %s are still missing from %s; reinstall those packages", strings.Join(missing, " "), systemPath)
	}
	return nil
}

// Packaged returns the path of one of the machine's programs, and installs Debian's package of it if there is none.
// Inside a sandbox nothing can be installed, so a suite first calls it before it enters one.
func Packaged(ctx context.Context, program, debian string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	err := installPackages(ctx, map[string]func() string{debian: finder(program)})
	return systemProgram(program), err
}

// PreparePostgres installs the system's PostgreSQL if it is missing.
func PreparePostgres(ctx context.Context) error {
	return installPackages(ctx, map[string]func() string{"postgresql": postgrestest.Dir})
}
