package poolkey

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestNodeNamesAreLabelsAndDiffer(t *testing.T) {
	name := rapid.StringMatching(`(a{55})?[a1][-.a1]{0,3}[a1]`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		m, n := rapid.IntRange(0, 499).Draw(t, "m"), rapid.IntRange(0, 1).Draw(t, "n")
		first, second := NodeName(&v1alpha1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: a}}, m),
			NodeName(&v1alpha1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: b}}, n)
		if problems := validation.IsDNS1123Label(first); len(problems) > 0 || first == second != (a == b && m == n) {
			t.Fatalf("%s and %s: %v", first, second, problems)
		}
	})
}

func TestNodeNetworkAvoidsTheTenantsRanges(t *testing.T) {
	for pods, want := range map[string]string{"10.244.0.0/16": "100.127.0.0/16", "100.96.0.0/11": "172.29.0.0/16", "0.0.0.0/0": "invalid Prefix"} {
		if got := NodeNetwork(v1alpha1.Network{PodCIDRs: []string{pods}, ServiceCIDRs: []string{"10.96.0.0/12"}}); got.String() != want {
			t.Errorf("beside %s: got %s, want %s", pods, got, want)
		}
	}
}
