package tenantapi

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/service/internal/testenv"
)

func TestDigestBalancer(t *testing.T) {
	plain := Balancer{Name: types.NamespacedName{Name: "web"}, Created: time.Time{}.Unix(), Shown: BalancerStatus{}.Digest()}
	with := func(edit func(*Balancer)) *Balancer { b := plain; edit(&b); return &b }
	for text, want := range map[string]*Balancer{
		`{metadata: {name: web}, spec: {loadBalancerClass: example.com/own}}`: nil,
		`{metadata: {name: web, deletionTimestamp: "2030-01-01T00:00:00Z"}}`:  nil,
		`{metadata: {name: web}, spec: {ports: [{name: a, port: 53, protocol: UDP, nodePort: 30053}]}}`: with(func(b *Balancer) {
			b.Ports = []corev1.ServicePort{{Port: 53, Protocol: "UDP", NodePort: 30053}}
		}),
		`{metadata: {name: web, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, 198.51.100.0/24"}}}`: with(func(b *Balancer) {
			b.SourceRanges = []string{"192.0.2.0/24", "198.51.100.0/24"}
		}),
		`{metadata: {name: web}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1, ipMode: VIP}]},
  conditions: [{type: ` + balancerCondition + `, message: m}]}}`: with(
			func(b *Balancer) {
				b.Shown = BalancerStatus{Ingress: []corev1.LoadBalancerIngress{{IP: "192.0.2.1"}}, Message: "m"}.Digest()
			}),
	} {
		object := &unstructured.Unstructured{}
		content, err := yaml.YAMLToJSON([]byte(text))
		testenv.Must(t, errors.Join(err, utiljson.Unmarshal(content, &object.Object)))
		var got *Balancer
		if digest := digestBalancer(object); digest != "" {
			testenv.Must(t, json.Unmarshal([]byte(digest), &got))
		}
		testenv.Equal(t, text, want, got)
	}
}
