package sandbox

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"time"

	"berth.dev/berth/integration/internal/cache"
)

// namesFile is the hosts file that the gateway's DNS server watches.
const namesFile = "names"

var dnsNamePattern = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// SetName makes a DNS name resolve to ip, and to nothing else, within a second.
// That holds for Command's processes, for hosts and for the management cluster's pods.
func (s *Sandbox) SetName(name, ip string) error {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if !dnsNamePattern.MatchString(name) {
		return fmt.Errorf("%q is not a DNS name; write one such as api.example.test", name)
	}
	if _, err := netip.ParseAddr(ip); err != nil {
		return fmt.Errorf("set the name %s: %w; give an IP address", name, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	path := s.path(namesFile)
	unlock, err := cache.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()

	old, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("set the name %s: %w", name, err)
	}
	var names strings.Builder
	for line := range strings.Lines(string(old)) {
		if !strings.HasSuffix(line, " "+name+"\n") {
			names.WriteString(line)
		}
	}
	names.WriteString(ip + " " + name + "\n")
	return cache.WriteFile(path, []byte(names.String()), 0o644)
}
