package flag

import (
	"strings"
	"testing"

	"berth.dev/berth/pkg/project"
)

func TestNodeImagesFollowBerthsOwn(t *testing.T) {
	for args, want := range map[string]string{
		"--image=localhost:5000/berth:1":                       "localhost:5000/berth-node:1",
		"--image=localhost:5000/berth":                         "localhost:5000/berth-node:" + project.Build().Version,
		"--image=berth:1@sha256:0123":                          "berth-node:1",
		"--image=berth:1 --worker-pod-image=example.com/own:2": "example.com/own:2",
	} {
		flags, err := parse(args, nil)
		if err != nil {
			t.Fatal(err)
		} else if got := flags.Lookup("worker-pod-image").Value.String(); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestRefusedNodeSettings(t *testing.T) {
	for _, args := range []string{
		"--worker-pod-image=a@sha256:0123", "--worker-kvm-resource=kvm", `--worker-registry-mirrors={"https://a":"b"}`, "--worker-tolerations={}",
	} {
		name, _, _ := strings.Cut(args, "=")
		if _, err := parse(args, nil); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
