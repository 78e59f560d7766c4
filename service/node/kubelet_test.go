package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/testenv"
)

func TestKubeletConfiguration(t *testing.T) {
	const published = "{cgroupDriver: systemd, imageGCHighThresholdPercent: 80, featureGates: {Other: true}, maxPods: 20}"
	config := nodeprotocol.Config{Taints: []corev1.Taint{{Key: "a", Effect: corev1.TaintEffectNoSchedule}}}
	content, err := kubeletConfiguration(published, config, capacity{milliCPUs: 1500}, true)
	testenv.Must(t, err)
	testenv.Golden(t, "kubelet.yaml", string(content))

	for _, bad := range []string{"", "[1]", "a: [", strings.Repeat("[", 1000)} {
		_, err := kubeletConfiguration(bad, config, capacity{}, false)
		testenv.Says(t, fmt.Sprint(err), "holds no kubelet configuration")
	}
}

func TestMirrors(t *testing.T) {
	dir := t.TempDir()
	files := func() (all []string) {
		paths, err := filepath.Glob(dir + "/*/hosts.toml")
		testenv.Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			testenv.Must(t, err)
			all = append(all, filepath.Base(filepath.Dir(path))+" "+strings.Split(strings.TrimPrefix(string(content), mirrorMark), "\n")[0])
		}
		return all
	}
	testenv.Must(t, errors.Join(write(dir+"/own.test/hosts.toml", []byte("theirs")),
		writeMirrors(dir, map[string]string{"a.io": "https://a", "b.io": "https://b"})))
	testenv.Must(t, writeMirrors(dir, map[string]string{"b.io": `https://c/"]`}))
	testenv.Equal(t, "files", []string{`b.io [host."https://c/%22%5D"]`, "own.test theirs"}, files())
}

func TestAStatusFromBeforeTheStartDoesNotCount(t *testing.T) {
	began := time.Date(2030, time.January, 1, 0, 0, 10, 500, time.UTC)
	for ago, want := range map[time.Duration]bool{time.Second: false, 0: true} {
		heartbeat := metav1.NewTime(began.Truncate(time.Second).Add(-ago))
		node := &corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, LastHeartbeatTime: heartbeat}}}}
		testenv.Equal(t, ago.String(), want, reportedSince(node, began))
	}
}
