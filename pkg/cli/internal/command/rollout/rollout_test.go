package rollout

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func healthy(name string, edits ...func(*v1alpha1.TenantCluster)) client.Object {
	return kubetest.Tenant(append([]func(*v1alpha1.TenantCluster){func(t *v1alpha1.TenantCluster) {
		t.Name, t.UID, t.Spec.Version, t.Labels = name, types.UID(name), "v1.33.4", map[string]string{"ring": name}
		kubetest.Ready(t)
		t.Status.History = []v1alpha1.HistoryEntry{{Type: v1alpha1.HistoryCreated, Version: "v1.33.4"}}
	}}, edits...)...)
}

func stored(rest string) client.Object {
	return kubetest.Object("berth.dev/v1alpha1", "FleetRollout", "name: up", rest)
}

const halted = `spec: {version: v1.34.3}
status: {phase: Halted, observedGeneration: 9, conditions: [{type: Ready, status: "False", message: "It failed.\e[2J"}],
  tenants: [{namespace: team, name: a, wave: canary, state: Failed, reason: Overdue, message: No image.}]}`

func TestCommands(t *testing.T) {
	const started = "Started rollout \"to-1-34-3\". See its tenants with: berth rollout status to-1-34-3\n"
	fleet := []client.Object{healthy("a"), healthy("b"), healthy("c", kubetest.Hibernated)}
	ends := func(phase string) []kubetest.Step {
		return []kubetest.Step{
			kubetest.Status("fleetrollouts", `phase: `+phase+`, observedGeneration: 9, conditions: [{type: Ready, status: "False", message: Said.}]`),
		}
	}
	for args, c := range map[string]struct {
		objects []client.Object
		script  []kubetest.Step
		want    kubetest.Result
	}{
		"plan --version 1.34.3 --wave first:ring=b:1m --wave second:ring=c --max-concurrent 70%": {objects: fleet, want: kubetest.Result{
			Out: "WAVE NAMESPACE NAME VERSION ACTION WHY\nfirst team b v1.33.4 Update <none>\nsecond team c v1.33.4 Skip Hibernated: It is " +
				"hibernated.\nrest team a v1.33.4 Update <none>\n",
			Progress: "Of 3 tenants selected, 2 would be updated, 2 at a time, and 1 skipped.\n" +
				"Warning: no tenant of wave \"second\" can take part, so that wave tests nothing.\n",
		}},
		"plan --version v1.34.3 -l ring!=a,ring!=c -o yaml": {objects: fleet, want: kubetest.Result{
			Out: "maxConcurrent: 1\ntenants:\n- name: b\n namespace: team\n state: Pending\n wave: rest\n",
		}},
		"start up --refresh-components --wave c:ring=a:0s --soak 5m --export": {want: kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: FleetRollout\nmetadata:\n name: up\nspec:\n refreshComponents: true\n soak: 5m0s\n" +
				" waves:\n - name: c\n selector:\n matchLabels:\n ring: a\n soak: 0s\n",
		}},
		"start --version v1.34.3": {fleet, ends("Complete"), kubetest.Result{Progress: started + "Rollout \"to-1-34-3\" is complete. Said.\n"}},
		"start --version V1.34.3": {fleet, ends("Halted"), kubetest.Result{Progress: started, Err: `rollout "to-1-34-3" has halted: Said.`}},
		"start --version 1.34.3": {fleet, ends("Waiting"), kubetest.Result{Progress: started, Err: `rollout "to-1-34-3" is not complete. Said.` +
			"\nIt stays open, and takes up each skipped tenant when it can. See why they wait with: berth rollout status to-1-34-3"}},
		"start --version v1.34.3 -l ring=typo": {
			objects: fleet, want: kubetest.Result{Err: "the rollout selects no tenant; see their labels with: kubectl get tenantclusters -A --show-labels"},
		},
		"status":      {want: kubetest.Result{Progress: "There are no rollouts.\n"}},
		"status gone": {want: kubetest.Result{Err: `rollout "gone" not found; list them with: berth rollout status`}},
		"status UP": {objects: []client.Object{stored(halted)}, want: kubetest.Result{
			Out: "Rollout up, to v1.34.3: Halted\nIt failed.[2J\n\nWAVE NAMESPACE NAME STATE WHY\ncanary team a Failed Overdue: No image.\n",
		}},
		"resume up --export": {objects: []client.Object{stored(halted)}, want: kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: FleetRollout\nmetadata:\n name: up\nspec:\n retry: 1\n version: v1.34.3\n",
		}},
		"start up --template Standard --export": {
			want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: FleetRollout\nmetadata:\n name: up\nspec:\n templateName: standard\n"},
		},
		"plan --template standard -o yaml": {
			objects: []client.Object{
				healthy("a"), healthy("b", kubetest.Inherits("{}")), kubetest.Object("berth.dev/v1alpha1", "TenantTemplate", "name: standard", "spec: {}"),
			},
			want: kubetest.Result{Out: "maxConcurrent: 1\ntenants:\n- name: b\n namespace: team\n state: Pending\n wave: rest\n"},
		},
		"resume UP --export": {
			objects: []client.Object{stored("spec: {templateName: a}\nstatus: {phase: Halted, retry: 2, conditions: [{type: Ready, reason: TemplateChanged}]}")},
			want:    kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: FleetRollout\nmetadata:\n name: up\nspec:\n retry: 3\n templateName: a\n"},
		},
		"pause up": {[]client.Object{stored("spec: {version: v1.34.3}")}, ends("Paused"), kubetest.Result{Progress: "Rollout \"up\" is Paused. Said.\n"}},
	} {
		t.Run(args, func(t *testing.T) {
			server := kubetest.NewServer(t, c.objects...)
			server.Script = c.script
			got := server.Run(New, strings.Fields(args)...)
			got.Out = regexp.MustCompile(` +`).ReplaceAllString(got.Out, " ")
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestBadInputIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "typo.yaml")
	if err := os.WriteFile(file, []byte("\ufeffkind: TenantPolicy\r\n---\r\nkind: FleetRollout\r\nspec: {version: v1.34.3, maxConcurent: 2}\r\n"),
		0o600); err != nil {
		t.Fatal(err)
	}
	for args, says := range map[string]string{
		"plan":                                      "needs --version",
		"plan --version 1.34":                       "1.34",
		"plan --version 1.34.3 --wave canary":       "NAME:SELECTOR",
		"plan --version 1.34.3 --wave a:b=c:10":     "has a soak time that",
		"plan --version 1.34.3 --wave b=c:10m":      "has no name",
		"plan --version 1.34.3 -l =":                "--selector",
		"plan --version 1.34.3 -n team":             "unknown shorthand flag",
		"start --version 1.34.3 --max-concurrent 0": "--max-concurrent",
		"start --version 1.34.3 -f x":               "cannot be combined",
		"start -f " + file:                          `unknown field "spec.maxConcurent"`,
		"start --template= --refresh-components":    "--template is empty",
		"plan --template typo":                      "there is no TenantTemplate typo",
		"status -w":                                 "name of one rollout",
		"undo":                                      "kubectl delete fleetrollout",
	} {
		if got := kubetest.NewServer(t).Run(New, strings.Fields(args)...); !strings.Contains(got.Err, says) {
			t.Errorf("%s: want an error with %q, got %q", args, says, got.Err)
		}
	}
}
