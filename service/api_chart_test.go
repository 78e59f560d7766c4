//go:build apiserver

package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/flag"
)

const chart = "../helm/berth"

const everyValue = `
image: {repository: "example.com:5000/berth", tag: 1234567, pullPolicy: Always}
imagePullSecrets: [{name: pull}]
imageRegistry: mirror.example.com/k8s/
images: {etcd: "example.com/etcd:1", coreDNS: "dns:2", konnectivityServer: "server:3", konnectivityAgent: "agent:4"}
versions: [v1.35.1, 1.33.0]
dataStore: {create: false, replicas: 1, size: 1.5Gi, storageClassName: fast}
deletion: {gracePeriod: 1d12h}
endpoint: {host: api.example.com}
networkPolicy: {blockedRanges: [192.0.2.0/24, "2001:db8::/32"]}
rbac: {aggregate: false, aggregateEdit: true}
operator:
  replicas: 2
  workers: 1000
  failedAfter: 1h30m
  debug: true
  resources: {limits: {memory: 1Gi}}
  nodeSelector: {role: "true"}
  tolerations: [{operator: Exists}]
  affinity: {podAntiAffinity: {}}
  priorityClassName: high
  podAnnotations: {example.com/note: "a: b"}
`

// render runs helm template, which contacts no cluster.
func render(ctx context.Context, values string) ([]*unstructured.Unstructured, error) {
	helm := exec.CommandContext(ctx, filepath.Join(assets, "helm"), "template", "berth", chart, "--namespace", home, "--kube-version", "1.32.0", "--values", "-")
	var problems bytes.Buffer
	helm.Stdin, helm.Stderr = strings.NewReader(values), &problems
	text, err := helm.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &problems)
	}
	return decode(text)
}

func decode(text []byte) (objects []*unstructured.Unstructured, err error) {
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

func applyChart(ctx context.Context, values string, options ...client.ApplyOption) error {
	objects, err := render(ctx, values)
	for _, object := range objects {
		err = errors.Join(err,
			admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), append(options, client.FieldOwner("helm"), client.ForceOwnership)...))
	}
	return err
}

func install(ctx context.Context) error {
	return errors.Join(admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home}}), applyChart(ctx, ""))
}

func renderedPod(t *testing.T, values string) corev1.PodSpec {
	t.Helper()
	objects, err := render(t.Context(), values)
	must(t, err)
	i := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Deployment" })
	var deployment appsv1.Deployment
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, &deployment))
	return deployment.Spec.Template.Spec
}

func parseSettings(t *testing.T, args ...string) flag.Operator {
	t.Helper()
	var settings flag.Operator
	flags := pflag.NewFlagSet("operator", pflag.ContinueOnError)
	settings.Register(flags)
	must(t, flags.Parse(args))
	must(t, settings.Complete())
	return settings
}

func TestAPIChartRefusesBadValues(t *testing.T) {
	for values, field := range map[string]string{
		"replicaCount: 2":                             "replicaCount",
		"operator: {worker: 2}":                       "worker",
		"operator: {workers: 0}":                      "workers",
		"operator: {failedAfter: soon}":               "failedAfter",
		"deletion: {gracePeriod: 7}":                  "gracePeriod",
		"deletion: {gracePeriod: ''}":                 "gracePeriod",
		"deletion: {gracePeriod: -1h}":                "gracePeriod",
		"deletion: {gracePeriod: a week}":             "gracePeriod",
		"dataStore: {replicas: 2}":                    "replicas",
		"dataStore: {size: big}":                      "size",
		"image: {tag: 1.10}":                          "tag",
		"imageRegistry: https://example.com":          "imageRegistry",
		"endpoint: {host: 'example.com:6443'}":        "host",
		"versions: [latest]":                          "versions",
		"versions: [v1.33]":                           "versions",
		"versions: v1.33.4":                           "versions",
		"images: {coredns: dns}":                      "coredns",
		"images: {coreDNS: 'a b'}":                    "coreDNS",
		"images: {konnectivityServer: 1}":             "konnectivityServer",
		"images: {konnectivityAgent: 'a b'}":          "konnectivityAgent",
		"networkPolicy: {blockedRanges: [0.0.0.0/0]}": "blockedRanges",
	} {
		_, err := render(t.Context(), values)
		if err := refusal(err, "schema", field); err != nil {
			t.Errorf("%s: %v", values, err)
		}
	}
}

func TestAPIChartGivesTheOperatorItsSettings(t *testing.T) {
	for values, want := range map[string]flag.Operator{
		"":                              parseSettings(t),
		"deletion: null":                parseSettings(t),
		"deletion: {gracePeriod: 168h}": parseSettings(t),
		"deletion: {gracePeriod: 0}":    parseSettings(t, "--deletion-grace-period=0s"),
		"versions: []":                  parseSettings(t, "--versions="),
		"imageRegistry: example.com":    parseSettings(t, "--image-registry=example.com"),
		everyValue: {
			Namespace: home, Listen: ":8080", LeaderElect: true, Debug: true, Workers: 1000, FailedAfter: 90 * time.Minute,
			DeletionGracePeriod: 36 * time.Hour, ConcurrentStarts: 4, Gateway: flag.GatewayAddress{Port: 443},
			ImageRegistry: "mirror.example.com/k8s", EtcdImage: "example.com/etcd:1", EndpointHost: "api.example.com", HostMirror: "https://dl.k8s.io",
			CoreDNSImage: "dns:2", KonnectivityServerImage: "server:3", KonnectivityAgentImage: "agent:4", Versions: []string{"v1.33.0", "v1.35.1"},
			BlockedRanges: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/32")},
			Image:         flag.Image{PullPolicy: "Always", PullSecrets: []string{"pull"}},
			DefaultStore:  flag.DefaultStore{Replicas: 1, Size: resource.QuantityValue{Quantity: resource.MustParse("1.5Gi")}, StorageClass: "fast"},
			Nodes: flag.Nodes{
				PodImage: "example.com:5000/berth-node:1234567", MicroVMImage: "example.com:5000/berth-microvm:1234567",
				PullPolicy: "Always", KVMResource: "devices.kubevirt.io/kvm",
			},
		},
		`workers: {pods: {image: "a:1", runtimeClassName: kata, userNamespaces: true}, microVMs: {image: "b:1", kvmResource: a.io/kvm, kvmGroup: 1000000},
  registryMirrors: {a.io: "https://b.io"}, allowedRanges: [10.1.0.0/16], nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}`: parseSettings(t,
			"--worker-pod-image=a:1", "--worker-runtime-class=kata", "--worker-user-namespaces", "--worker-microvm-image=b:1", "--worker-kvm-resource=a.io/kvm",
			"--worker-kvm-group=1000000", `--worker-registry-mirrors={"a.io":"https://b.io"}`, "--worker-allowed-ranges=10.1.0.0/16",
			`--worker-node-selector={"a":"b"}`, `--worker-tolerations=[{"key":"a","operator":"Exists"}]`),
	} {
		operator := renderedPod(t, values).Containers[0]
		args := operator.Args
		want.Image.Reference, want.Gateway.NodeImage = operator.Image, operator.Image
		expect(t, NewCommand().Name(), args[0])
		if diff := cmp.Diff(want, parseSettings(t, args[1:]...), cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Prefix{})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestAPIOperatorVariablesStayText(t *testing.T) {
	want := []corev1.EnvVar{{Name: "A", Value: `$$(B): "c"`}, {Name: "GOMEMLIMIT", Value: "500000000"}}
	if diff := cmp.Diff(want, renderedPod(t, `operator: {env: {GOMEMLIMIT: 500000000, A: '$(B): "c"'}}`).Containers[0].Env); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPIChartIsAcceptedWithEveryValue(t *testing.T) {
	must(t, applyChart(t.Context(), everyValue, client.DryRunAll))
}

func TestAPIOperatorPodIsRestricted(t *testing.T) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(t)}}
	must(t, admin.Patch(t.Context(), namespace, merge(`{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)))
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "operator"}, Spec: renderedPod(t, "")}
	lax := pod.DeepCopy()
	lax.Spec.SecurityContext = nil
	eventually(t, func() error {
		return refusal(admin.Create(t.Context(), lax.DeepCopy(), client.DryRunAll), "violates PodSecurity")
	})
	must(t, admin.Create(t.Context(), pod, client.DryRunAll))
}
