package microvm

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/node/internal/network"
)

func TestArguments(t *testing.T) {
	m := machine{cpus: 2, memory: 2 << 30, pod: network.Pod{Address: netip.MustParseAddr("10.244.1.1"), DNS: netip.MustParseAddr("10.96.0.10"), MTU: 9000}}
	withKVM := strings.Join(m.arguments(), " ")
	testenv.Says(t, withKVM, "-accel kvm -cpu host", "-smp 2 -m 2048M", "POD_MTU=1500", "-sandbox on")
	m.emulation, m.counterKHz = true, 2500000
	testenv.Says(t, strings.Join(m.arguments(), " "), "-accel tcg", "tsc_early_khz=2500000")
}

func TestOnlyChangedPortsAreForwardedAnew(t *testing.T) {
	before := []nodeprotocol.Forward{{Port: 30001}, {Port: 30002}}
	after := []nodeprotocol.Forward{{Port: 30001, To: netip.MustParseAddrPort("10.96.0.7:80")}, {UDP: true, Port: 30002}}
	testenv.Equal(t, "commands", "hostfwd_remove pod tcp::30002\nhostfwd_add pod udp::30002-:30002\n", forwardCommands(before, after))
}

func TestADiskIsMadeOnlyOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "disk")
	testenv.Must(t, errors.Join(os.WriteFile(path, []byte("data"), 0o600), makeDisk(t.Context(), path, 1<<30)))
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	testenv.Equal(t, "the disk", "data", string(content))
}
