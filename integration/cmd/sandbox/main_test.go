package main

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWrongArgumentsShowTheUsage(t *testing.T) {
	for _, line := range []string{"", "start", "up", "up a b", "down", "run a", "run a --", "run a ls -l", "install", "demo now"} {
		if err := dispatch(t.Context(), strings.Fields(line)); !errors.Is(err, errUsage) {
			t.Errorf("sandbox %s: %v, want the usage", line, err)
		}
	}
}

func TestReadiness(t *testing.T) {
	tests := map[string]struct {
		status, message string
		ready           bool
	}{
		"no status": {`{}`, "waiting for the operator", false},
		"not ready": {
			`{"conditions":[{"type":"Paused","status":"True"},{"type":"Ready","status":"False","reason":"Waiting","message":"no volume"}]}`,
			"Waiting: no volume", false,
		},
		"ready for an earlier spec": {
			`{"kubeconfigSecretName":"k","conditions":[{"type":"Ready","status":"True","observedGeneration":1}]}`,
			"waiting for the operator", false,
		},
		"ready without a kubeconfig": {`{"conditions":[{"type":"Ready","status":"True","reason":"Up"}]}`, "Up", false},
		"ready": {
			`{"kubeconfigSecretName":"k","conditions":[{"type":"Ready","status":"True","reason":"Up","observedGeneration":2}]}`,
			"Up", true,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var current tenant
			if err := json.Unmarshal([]byte(`{"metadata":{"generation":2},"status":`+test.status+`}`), &current); err != nil {
				t.Fatal(err)
			}
			if ready, message := current.readiness(); ready != test.ready || message != test.message {
				t.Errorf("got %t, %q, want %t, %q", ready, message, test.ready, test.message)
			}
		})
	}
}

func TestWithProxy(t *testing.T) {
	// An empty result stands for a refusal.
	for kubeconfig, want := range map[string]string{
		"{clusters: [{cluster: {server: s}}], kind: Config}": "clusters:\n- cluster:\n    proxy-url: p\n    server: s\nkind: Config\n",
		"{clusters: [{name: a}]}":                            "",
		"kind: Config":                                       "",
		"[":                                                  "",
	} {
		got, err := withProxy([]byte(kubeconfig), "p")
		if diff := cmp.Diff(want, string(got)); diff != "" || (err != nil) != (want == "") {
			t.Errorf("%s: error %v, (-want +got):\n%s", kubeconfig, err, diff)
		}
	}
}

func TestJoinLine(t *testing.T) {
	// An empty result stands for a refusal.
	for printed, want := range map[string]string{
		"kubeadm join a:1 --token t\n": "kubeadm join a:1 --token t --ignore-preflight-errors=all",
		"kubeadm join a:1\nA note.\n":  "",
		"Usage: berth\n":               "",
		"":                             "",
	} {
		if got, err := joinLine(printed); got != want || (err != nil) != (want == "") {
			t.Errorf("joinLine(%q) = %q, %v, want %q", printed, got, err, want)
		}
	}
}

func TestInstructionsEndWithTheTenantsKubectlLine(t *testing.T) {
	for dir, want := range map[string]string{
		"/src/.demo": "/src/.demo/kubectl --kubeconfig /src/.demo/demo.kubeconfig get nodes,pods",
		"/it's here": `'/it'\''s here/kubectl' --kubeconfig '/it'\''s here/demo.kubeconfig' get nodes,pods`,
	} {
		if got := instructions(dir, "p"); !strings.HasSuffix(got, "\n  "+want+"\n") {
			t.Errorf("got:\n%s\nwant the last line: %s", got, want)
		}
	}
}
