//go:build e2e

package bench_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// operatorCap is in MiB. It is the target, and also the limit at which the kernel would end the operator.
const operatorCap = 150

func aliasedPolicy(scale int) string {
	return "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: None\n  users: [&a " + strings.Repeat("x", 27_000*scale) +
		strings.Repeat(", *a", 5000*scale) + "]\n"
}

func configMapOf(name string, keys, valueBytes int) string {
	var text strings.Builder
	text.WriteString("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n")
	for i := range keys {
		fmt.Fprintf(&text, " k%05d: %s\n", i, strings.Repeat("v", valueBytes))
	}
	return text.String()
}

// BenchmarkLargeInput gives the operator YAML that is costly to decode, while it runs under a limit on memory.
// Each peak is that of the process's resident memory so far, its program's pages included.
func BenchmarkLargeInput(b *testing.B) {
	limit := fmt.Sprintf("--limits=memory=%dMi", operatorCap)
	e2e.Kubectl(b, "set", "resources", "deployment", "-n", e2e.System, "-l", "app.kubernetes.io/component=operator", "--requests=memory=64Mi", limit)
	e2e.Kubectl(b, "rollout", "status", "deployment", "-n", e2e.System, "-l", "app.kubernetes.io/component=operator", "--timeout=3m")
	namespace := e2e.Namespace(b, "input")
	tenant, neighbour := e2e.Create(b, namespace, "large"), e2e.Create(b, namespace, "neighbour")
	tenant.AwaitReady(b)
	neighbour.AwaitReady(b)
	operator, r := &e2e.OperatorPods(b)[0], &report{}
	r.add(measured("Before: operator's peak", "MiB", peakMemory(b, operator)))

	sources := 0
	store := func(text string) string {
		sources++
		source := &corev1.ConfigMap{ObjectMeta: e2e.Named(namespace, fmt.Sprint("source-", sources)), Data: map[string]string{"a.yaml": text}}
		e2e.Must(b, e2e.Management.Create(b.Context(), source))
		return source.Name
	}
	manifests := func(count int, text func(i int) string) string {
		var names []string
		for i := range count {
			names = append(names, fmt.Sprintf(`{"configMapName": %q}`, store(text(i))))
		}
		return `{"audit": null, "addons": {"manifests": [` + strings.Join(names, ", ") + `]}}`
	}
	wide := func(i int) string { return configMapOf(fmt.Sprint("wide-", i), 90_000, 1) }
	// Each comma makes two values, which is the most that a text can.
	dense := func(int) string { return "---\n" + strings.Repeat("{"+strings.Repeat("a,", 109_000)+"}\n---\n", 3) }
	const stalled, refused = "Stalled=True/ValidationFailed", "AddonsReady=False/ManifestFailed"

	for _, c := range []struct{ name, edit, want, says string }{
		{"Policy of 47 kB, 5,000 aliases", fmt.Sprintf(`{"audit": {"policy": %q}}`, aliasedPolicy(1)), stalled, "with its aliases expanded"},
		{"Policy of 470 kB, 50,000 aliases", fmt.Sprintf(`{"audit": {"policy": null, "policyConfigMapName": %q}}`, store(aliasedPolicy(10))), stalled, "over 64 KiB"},
		{"Manifest of 990 kB, 90,000 keys", manifests(1, wide), refused, "more than 5000 keys"},
		{"Eight such manifests", manifests(8, wide), refused, "more than 5000 keys"},
		{"Ten such manifests", manifests(10, wide), refused, "more than 8 MiB"},
		{"Eight manifests of the densest YAML", manifests(8, dense), refused, "more than 5000 keys"},
		{"Eight manifests at the limits, applied", manifests(8, func(i int) string { return configMapOf(fmt.Sprint("full-", i), 5000, 190) }),
			"AddonsReady=True/Available", "manifests: 8"},
	} {
		_, before := usage(b, operator)
		var aside float64
		took := timed(func() {
			tenant.Edit(b, "%s", c.edit)
			aside = timed(func() {
				neighbour.Edit(b, `{"addons": {"coreDNS": {"extraCorefile": "# %s"}}}`, c.name)
				neighbour.Await(b, "reconciled", func(*v1alpha1.TenantCluster) error { return nil })
			})
			tenant.Await(b, c.want, func(s *v1alpha1.TenantCluster) error {
				if slices.ContainsFunc(s.Status.Conditions, func(is metav1.Condition) bool {
					return strings.HasPrefix(c.want, is.Type+"=") && is.ObservedGeneration < s.Generation
				}) {
					return errors.New("the condition is of an earlier spec")
				}
				return e2e.HasCondition(s.Status.Conditions, c.want, c.says)
			})
		})
		// The sources are read again in this time.
		time.Sleep(11 * time.Second)
		_, after := usage(b, operator)
		r.add(measured(c.name+": until the verdict", "s", took), measured("  the neighbour's edit meanwhile", "s", aside),
			measured("  operator's CPU, until 11 s later", "s", after-before), measured("  operator's peak", "MiB", peakMemory(b, operator)).atMost(operatorCap))
	}
	r.add(measured("Operator's restarts", "containers", float64(e2e.Restarts(e2e.OperatorPods(b)))).atMost(0))
	r.print(os.Stdout)
	if slices.ContainsFunc(r.Rows, func(row row) bool { return !row.Met }) {
		b.Error("a target was missed")
	}
}

// peakMemory is the most that a process of the pod has had resident, in MiB.
func peakMemory(b *testing.B, pod *corev1.Pod) (peak float64) {
	groups, err := filepath.Glob("/proc/[0-9]*/cgroup")
	e2e.Must(b, err)
	for _, group := range groups {
		if name, _ := os.ReadFile(group); strings.Contains(strings.ReplaceAll(string(name), "_", "-"), string(pod.UID)) {
			status, _ := os.ReadFile(filepath.Join(filepath.Dir(group), "status"))
			if match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); match != nil {
				kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
				peak = max(peak, kilobytes/1024)
			}
		}
	}
	e2e.Must(b, e2e.Same(true, peak > 0))
	return peak
}
