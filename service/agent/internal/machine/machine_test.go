package machine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/testenv"
)

// simulated returns a machine in a folder, whose programs only print output.
func simulated(t *testing.T, files map[string]string, output string) (*Machine, *[]string) {
	var ran []string
	m := &Machine{root: t.TempDir(), execute: func(_ context.Context, input string, args ...string) (string, string, error) {
		ran = append(ran, strings.TrimSpace(strings.Join(args, " ")+"\n"+input))
		return output, output, nil
	}}
	for path, content := range files {
		if err := m.write(path, strings.NewReader(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m, &ran
}

func TestInspect(t *testing.T) {
	m, _ := simulated(t, map[string]string{
		"/etc/os-release": "NAME=x\nPRETTY_NAME=\"Some Linux 1\"\n", "/proc/meminfo": "MemTotal:        2097200 kB\nMemFree: 1 kB\n",
		"/proc/swaps": "Filename Type\n/swap file\n", "/proc/sys/net/ipv4/ip_forward": "0\n", "/proc/sys/net/bridge/bridge-nf-call-iptables": "0\n",
	}, "")
	facts, failed := m.Inspect(t.Context())
	got := []string{facts.OS, facts.Memory.String()}
	for _, check := range failed {
		got = append(got, check.Name)
	}
	testenv.Equal(t, "facts and checks", []string{"Some Linux 1", "2Gi", "ContainerRuntime", "Swap", "IPForward", "BridgeNetfilter"}, got)
}

func TestFetch(t *testing.T) {
	const program = "program"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(program)))
	for name, c := range map[string]struct{ version, checksum, reason, says string }{
		"the official form":       {version: "v1.34.3", checksum: sum},
		"sha256sum's, on Windows": {version: "v1.34.3", checksum: "\ufeff" + strings.ToUpper(sum) + " *kubeadm\r\n"},
		"another checksum":        {"v1.34.3", strings.Repeat("0", 64), "ChecksumMismatch", "nothing was installed"},
		"a login page":            {"v1.34.3", "<html>", "ChecksumMismatch", "holds no SHA-256"},
		"a version it lacks":      {"v1.34.4", sum, "ReconcileError", "404"},
		"a path for a version":    {"../..", sum, "ReconcileError", "not a Kubernetes release"},
	} {
		t.Run(name, func(t *testing.T) {
			mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case !strings.HasPrefix(r.URL.Path, "/release/v1.34.3/bin/linux/"+runtime.GOARCH+"/kube"):
					http.NotFound(w, r)
				case strings.HasSuffix(r.URL.Path, ".sha256"):
					fmt.Fprint(w, c.checksum)
				default:
					fmt.Fprint(w, program)
				}
			}))
			defer mirror.Close()
			m, _ := simulated(t, nil, "")
			err, want := cmp.Or(chain.Classify(m.Fetch(t.Context(), mirror.URL, c.version)), &chain.Error{Err: errors.New("")}), []string{"kubeadm", "kubelet"}
			if c.reason != "" {
				want = nil
			}
			testenv.Equal(t, "files", want, m.names(programsDir+"/v1.34.3"))
			if err.Reason != c.reason || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %s: %v", err.Reason, err)
			}
		})
	}
}

func TestOutputLosesItsSecrets(t *testing.T) {
	const token = "abcdef.0123456789abcdef"
	for output, want := range map[string]string{
		"token " + token + " was refused":                   "token <hidden> was refused",
		"a\n-----BEGIN KEY-----\nkey\n-----END KEY-----\nb": "a\n<hidden>\nb",
		"-----BEGIN KEY-----\ncut off":                      "<hidden>",
		"data: " + strings.Repeat("Ab1+", 40):               "data: <hidden>",
		token + strings.Repeat(" x", (maxOutputBytes-8)/2):  "<hidden>" + strings.Repeat(" x", (maxOutputBytes-8)/2),
	} {
		testenv.Equal(t, "tail", want, tail(output))
	}
}

func TestResetNetworkKeepsTheMachinesOwn(t *testing.T) {
	const own = "*filter\n:INPUT DROP [0:0]\n-A INPUT -p tcp --dport 22 -j ACCEPT\n"
	m, ran := simulated(t, map[string]string{linksDir + "/eth0": "", linksDir + "/wg0": "", linksDir + "/veth-own": "", linksDir + "/flannel.1": ""},
		own+":KUBE-FIREWALL - [0:0]\n-A INPUT -j KUBE-FIREWALL\n-A KUBE-FIREWALL -j DROP\nCOMMIT\n")
	if err := m.resetNetwork(t.Context(), []string{"eth0", "veth-own"}); err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "commands", []string{"ip link delete flannel.1", "iptables-save", "iptables-restore --wait\n" + own + "COMMIT"}, (*ran)[:3])
}

func TestInspectWantsTheBridgeModule(t *testing.T) {
	m, _ := simulated(t, map[string]string{"/proc/sys/net/ipv4/ip_forward": "1\n"}, "")
	_, failed := m.Inspect(t.Context())
	last := failed[len(failed)-1]
	testenv.Says(t, last.Name+": "+last.Message, "BridgeNetfilter: ", "modprobe br_netfilter")
}
