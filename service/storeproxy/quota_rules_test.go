package storeproxy

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"pgregory.net/rapid"
)

func TestClassify(t *testing.T) {
	pod := func(deleted bool, message int) string {
		object := &corev1.Pod{Status: corev1.PodStatus{Message: strings.Repeat("x", message)}}
		if deleted {
			object.DeletionTimestamp = new(metav1.Unix(1e9, 0))
		}
		encoded, err := runtime.Encode(protobuf.NewSerializer(nil, nil), object)
		must(t, err)
		return string(encoded)
	}
	const marked = `{"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}`
	for name, c := range map[string]struct {
		key, old, value string
		want            growthKind
	}{
		"new object":                    {"pods/a", "", pod(false, 0), ordinary},
		"new event":                     {"events/a", "", "x", ordinary},
		"larger object":                 {"pods/a", pod(false, 0), pod(false, 1), ordinary},
		"smaller object":                {"pods/a", pod(false, 1), pod(false, 0), exempt},
		"marked for deletion":           {"pods/a", pod(false, 0), pod(true, 0), exempt},
		"custom kind marked":            {"example.com/widgets/a", "{}", marked, exempt},
		"marked and much larger":        {"pods/a", pod(false, 0), pod(true, 5000), ordinary},
		"last status":                   {"pods/a", pod(true, 0), pod(true, 1000), needed},
		"new object that looks deleted": {"example.com/widgets/a", "", marked, ordinary},
		"mark outside the metadata":     {"example.com/widgets/a", "{}", `{"spec": ` + marked + `}`, ordinary},
		"encrypted":                     {"secrets/a", "k8s:enc:a", "k8s:enc:ab", needed},
		"new encrypted":                 {"secrets/a", "", "k8s:enc:a", ordinary},
		"kubelet's request":             {"certificatesigningrequests/a", "", "x", needed},
		"new lease":                     {"leases/a", "", "x", needed},
		"renewed lease":                 {"leases/a", "x", strings.Repeat("x", 1500), exempt},
		"lease as a place for data":     {"leases/a", "x", strings.Repeat("x", 3000), ordinary},
		"custom kind named leases":      {"example.com/leases/a", "", "x", ordinary},
	} {
		_, got := classify("/blue/1", write{key: []byte("/blue/1/" + c.key), value: []byte(c.value), expected: int64(len(c.old))}, []byte(c.old))
		if got != c.want {
			t.Errorf("%s: got kind %d, want %d", name, got, c.want)
		}
	}
}

func TestUsageNeverPassesQuotaAndReserve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quota, used := rapid.Int64Range(1, 100_000).Draw(t, "quota"), rapid.Int64Range(0, 200_000).Draw(t, "used")
		var o overdraft
		for bound, step := max(quota, used)+reserve(quota), 0; step < 300; step++ {
			growth, kind := rapid.Int64Range(-1000, reserveStep).Draw(t, "growth"), rapid.SampledFrom([]growthKind{ordinary, needed}).Draw(t, "kind")
			admitted := growth <= 0 || o.admit(used, quota, growth, kind)
			if fits := used+growth <= quota; growth > 0 && (fits && !admitted || !fits && admitted && kind == ordinary) {
				t.Fatalf("%d more of kind %d at %d of %d: admitted is %v", growth, kind, used, quota, admitted)
			}
			if admitted {
				used = max(used+growth, 0)
			}
			if used > bound {
				t.Fatalf("the usage is %d, past %d", used, bound)
			}
		}
	})
}

func TestWhatIsFreedRefillsTheReserve(t *testing.T) {
	const quota, used = 1000, 1_000_000
	var o overdraft
	all := reserve(quota)
	expect(t, []bool{true, false, true, false},
		[]bool{o.admit(used, quota, all, needed), o.admit(used+all, quota, 1, needed), o.admit(used+all-10, quota, 10, needed), o.admit(used+all, quota, 1, needed)})
}
