package logs

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const event = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","verb":"get"}`

type edit = func(*v1alpha1.TenantCluster)

func audited(t *v1alpha1.TenantCluster) { t.Spec.Audit.Policy = "rules" }

func demo(edits ...edit) client.Object {
	t := kubetest.Tenant(append([]edit{kubetest.Ready}, edits...)...)
	t.Status.ID, t.Spec.ControlPlane.Sidecars = "id", []v1alpha1.Sidecar{{Name: "shipper"}}
	return t
}

func pod(name, component, state string) client.Object {
	return kubetest.Object("v1", "Pod", fmt.Sprintf("namespace: team, name: %s, labels: {berth.dev/tenant-id: id, %s: %s}", name, componentLabel, component),
		fmt.Sprintf("status: {containerStatuses: [{name: kube-apiserver, %[1]s}, {name: kube-scheduler, %[1]s}], initContainerStatuses: [{name: shipper, %[1]s}]}",
			state))
}

func running(name string) client.Object { return pod(name, "control-plane", "state: {running: {}}") }

// stamped gives each line its time, all within one second, and keeps as many as the request asks for.
func stamped(query url.Values, lines ...string) (text string) {
	tail, err := strconv.Atoi(query.Get("tailLines"))
	for i, line := range lines {
		if err != nil || i >= len(lines)-tail {
			text += fmt.Sprintf("2030-01-01T00:00:00.%dZ %s\n", i+1, line)
		}
	}
	return text
}

func TestLogs(t *testing.T) {
	type objects = []client.Object
	one, two := objects{demo(audited), running("a")}, objects{demo(audited), running("a"), running("b"), pod("node", "node", "state: {running: {}}")}
	waiting := pod("w", "control-plane", "state: {waiting: {reason: ImagePullBackOff}}")
	const notStarted = "pod w has not started api-server (ImagePullBackOff); wait for it with --follow"
	for name, tc := range map[string]struct {
		args    string
		objects objects
		want    kubetest.Result
	}{
		"no audit events":              {"", one, kubetest.Result{Out: "first\nlast\n"}},
		"several pods":                 {"--tail 1", two, kubetest.Result{Out: "[a] last\n[b] last\n"}},
		"only whole audit events":      {"--audit", two, kubetest.Result{Out: event + "\n" + event + "\n"}},
		"the tail counts what is kept": {"--audit --tail 1", one, kubetest.Result{Out: event + "\n"}},
		"no tail":                      {"--tail 0", one, kubetest.Result{}},
		"a kube- name": {
			"-c Kube-Scheduler --since 1h --tail 5", one, kubetest.Result{Out: "container=kube-scheduler&sinceSeconds=3600&tailLines=5&timestamps=true\n"},
		},
		"a sidecar":  {"-c shipper", one, kubetest.Result{Out: "container=shipper&timestamps=true\n"}},
		"the tunnel": {"-c tunnel", objects{demo(), running("a"), pod("t", "tunnel", "state: {running: {}}")}, kubetest.Result{Out: "timestamps=true\n"}},
		"before a restart": {
			"-c scheduler -p", objects{demo(), pod("a", "control-plane", "lastState: {terminated: {exitCode: 1}}")},
			kubetest.Result{Out: "container=kube-scheduler&previous=true&timestamps=true\n"},
		},
		"no restart":      {"-p", one, kubetest.Result{Err: "pod a has not restarted api-server, so there is no earlier log; leave out --previous"}},
		"one pod waits":   {"--tail 1", append(objects{waiting}, one...), kubetest.Result{Out: "[a] last\n", Progress: "Warning: " + notStarted + "\n"}},
		"every pod waits": {"", objects{demo(), waiting}, kubetest.Result{Err: notStarted}},
		"no tunnel": {
			"-c tunnel", objects{demo(kubetest.Condition("TunnelReady", "False", "It has no node."))},
			kubetest.Result{Err: "tenant \"demo\" has no tunnel pod: It has no node.\nSee more with: berth describe demo -n team"},
		},
		"an unknown component": {"-c etcd", one, kubetest.Result{
			Err: `tenant "demo" has no component "etcd"; give --component one of api-server, controller-manager, scheduler, tunnel, shipper`,
		}},
		"hibernated": {"-f", objects{demo(kubetest.Hibernated)}, kubetest.Result{
			Err: "tenant \"demo\" is hibernated; wake it with: berth wake demo -n team\nIt has no pods now, and their logs went with them",
		}},
		"sleeping": {"", objects{demo(kubetest.Phase(v1alpha1.TenantSleeping, ""))}, kubetest.Result{
			Err: "tenant \"demo\" is sleeping; wake it with: berth wake demo -n team\nIt has no pods now, and their logs went with them",
		}},
		"audit is off": {"--audit", objects{demo()}, kubetest.Result{
			Err: `tenant "demo" has no audit policy, so it writes no audit events; name a template that has one, ` +
				`or set spec.audit.policy, with: kubectl edit tenantcluster demo -n team`,
		}},
		"audit goes to a file": {"--audit", objects{demo(kubetest.Inherits(`{"audit":{"policy":"rules","toFile":true}}`))}, kubetest.Result{
			Err: `tenant "demo" has spec.audit.toFile, so its audit events go wherever its sidecar ships them; ` +
				"see that sidecar's own log with: berth logs demo -n team --component shipper",
		}},
		"audit of another component": {
			"--audit -c scheduler", one, kubetest.Result{Err: "only the API server writes audit events; leave out --component scheduler, or --audit"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, tc.objects...)
			server.Log = func(_ string, query url.Values) (string, error) {
				if query.Get("container") != "kube-apiserver" {
					return stamped(query, query.Encode()), nil
				}
				return stamped(query, "first", event, "last", event[:50]), nil
			}
			if diff := cmp.Diff(tc.want, server.Run(New, strings.Fields("demo "+tc.args)...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// interrupter ends a command once it has printed a text.
type interrupter struct {
	io.Writer

	after     string
	interrupt func()
}

func (i interrupter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), i.after) {
		i.interrupt()
	}
	return i.Writer.Write(line)
}

func follow(t *testing.T, server *kubetest.Server, args ...string) kubetest.Result {
	ctx, interrupt := context.WithTimeout(t.Context(), 30*time.Second)
	defer interrupt()
	server.Kubeconfig()
	return server.Execute(ctx, func(streams genericiooptions.IOStreams) *cobra.Command {
		streams.Out = interrupter{Writer: streams.Out, after: "end", interrupt: interrupt}
		return New(streams)
	}, append([]string{"demo", "-f"}, args...)...)
}

func TestFollowingRepeatsNoLine(t *testing.T) {
	server := kubetest.NewServer(t, demo(audited), running("a"))
	lines, read := []string{"old", "tail", event, "new", "end"}, 2
	server.Log = func(_ string, query url.Values) (string, error) {
		read = min(read+1, len(lines))
		return stamped(query, lines[:read]...), nil
	}
	if diff := cmp.Diff(kubetest.Result{Out: "tail\nnew\nend\n"}, follow(t, server, "--tail=1")); diff != "" {
		t.Error(diff)
	}
}

func TestFollowingTakesUpANewPod(t *testing.T) {
	server := kubetest.NewServer(t, demo(), running("a"))
	put := func(pod client.Object) kubetest.Step { return func(s *kubetest.Server) { s.Put(pod) } }
	server.Script = []kubetest.Step{kubetest.RemoveAll("pods"), put(pod("b", "control-plane", "state: {waiting: {}}")), put(running("b"))}
	server.Log = func(pod string, query url.Values) (string, error) {
		return stamped(query, map[string][]string{"b": {"start", "end"}}[pod]...), nil
	}
	want := kubetest.Result{Out: "[b] start\n[b] end\n", Progress: "No pod runs api-server now. Waiting for one.\n"}
	if diff := cmp.Diff(want, follow(t, server, "--tail=1")); diff != "" {
		t.Error(diff)
	}
}

func TestFollowingEndsWithARefusal(t *testing.T) {
	server := kubetest.NewServer(t, demo(), running("a"))
	server.Refuse["get pods"] = kubetest.Forbidden("pods/log")
	if got := follow(t, server); !strings.HasPrefix(got.Err, "cannot read the log of pod a: pods/log is forbidden") {
		t.Errorf("got %+v", got)
	}
}
