package template

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func TestAddress(t *testing.T) {
	type endpoint = v1alpha1.Endpoint
	const nodePort, balancer = v1alpha1.EndpointNodePort, v1alpha1.EndpointLoadBalancer
	for name, c := range map[string]struct {
		tenant      types.NamespacedName
		given, want endpoint
	}{
		"assigned ports and host are pinned": {
			rt.Blue, endpoint{Type: nodePort}, endpoint{Type: nodePort, Host: "now", Port: 30001, TunnelPort: 30002, ExtraSANs: []string{"before"}},
		},
		"the spec's own choice stands": {
			rt.Blue, endpoint{Type: nodePort, Host: "next", Port: 31000, ExtraSANs: []string{"before"}},
			endpoint{Type: nodePort, Host: "next", Port: 31000, TunnelPort: 30002, ExtraSANs: []string{"before", "now"}},
		},
		"a load balancer's address stays valid": {rt.Blue, endpoint{Type: balancer}, endpoint{Type: balancer, ExtraSANs: []string{"now", "before"}}},
		"a clone takes no node port or name": {
			rt.Green, endpoint{Type: nodePort, Host: "now", Port: 30001, TunnelPort: 30002, ExtraSANs: []string{"too"}}, endpoint{Type: nodePort},
		},
		"a clone's load balancer has the same port": {rt.Green, endpoint{Type: balancer, Host: "now", Port: 443}, endpoint{Type: balancer, Port: 443}},
		"another namespace makes a clone": {
			types.NamespacedName{Namespace: "elsewhere", Name: rt.Blue.Name}, endpoint{Type: nodePort}, endpoint{Type: nodePort},
		},
	} {
		header := rt.Header()
		header.Spec.Endpoint = c.given
		header.Endpoint = v1alpha1.EndpointStatus{Type: c.given.Type, Host: "now", Port: 30001, PreviousHosts: []string{"before"}}
		header.Tunnel = v1alpha1.TunnelStatus{Type: c.given.Type, Port: 30002}
		testenv.Equal(t, name, c.want, Spec(header, c.tenant, nil).Endpoint)
	}
}

func TestSpecCanStartAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header, word := rt.Header(), rapid.StringMatching(`[a-z]{1,3}`)
		header.Spec.Hibernated = rapid.Bool().Draw(t, "hibernated")
		header.Spec.Audit = v1alpha1.Audit{PolicyConfigMapName: word.Draw(t, "ConfigMap"), Policy: "policy"}
		header.Spec.Backup = v1alpha1.Backup{Schedule: "@daily", Destination: rt.Destination()}
		header.Spec.Endpoint.ExtraSANs = slices.Repeat([]string{"x"}, rapid.IntRange(0, maxExtraSANs).Draw(t, "names"))
		header.Endpoint.PreviousHosts = rapid.SliceOfN(word, 0, 8).Draw(t, "previous hosts")
		tenant, before := rapid.SampledFrom([]types.NamespacedName{rt.Blue, rt.Green}).Draw(t, "tenant"), header.Spec.DeepCopy()

		got := Spec(header, tenant, nil)
		want := &v1alpha1.TenantClusterSpec{Version: before.Version, Endpoint: got.Endpoint, Audit: v1alpha1.Audit{Policy: "policy"}, Backup: before.Backup}
		if tenant != rt.Blue {
			want.Backup.Schedule = ""
		}
		testenv.Equal(t, "spec", want, got)
		testenv.Equal(t, "the CRD takes the names", true, len(got.Endpoint.ExtraSANs) <= maxExtraSANs)
		testenv.Equal(t, "the backup's own spec", *before, header.Spec)
	})
}

func TestIdentity(t *testing.T) {
	const internal = "service.beta.kubernetes.io/azure-load-balancer-internal"
	header := rt.Header()
	header.Spec = v1alpha1.TenantClusterSpec{
		Endpoint: v1alpha1.Endpoint{
			Annotations: map[string]string{
				"external-dns.alpha.kubernetes.io/hostname": "blue.example.com", "metallb.io/loadBalancerIPs": "192.0.2.1", internal: "true",
			},
			TunnelAnnotations: map[string]string{"external-dns.alpha.kubernetes.io/internal-hostname": "tunnel.example.com"},
		},
		Certificates:   v1alpha1.Certificates{CASecretName: "own", Rotation: v1alpha1.Rotation{CA: 2}},
		Authentication: v1alpha1.Authentication{ServiceAccountIssuer: "https://blue.example.com"},
	}
	testenv.Equal(t, "a clone", &v1alpha1.TenantClusterSpec{Endpoint: v1alpha1.Endpoint{Annotations: map[string]string{internal: "true"}}},
		Spec(header, rt.Green, nil))
	testenv.Equal(t, "the same tenant", &header.Spec, Spec(header, rt.Blue, nil))
	testenv.Equal(t, "the backup's own annotations", 3, len(header.Spec.Endpoint.Annotations))
}

func TestQuota(t *testing.T) {
	size := func(text string) *resource.Quantity { return new(resource.MustParse(text)) }
	for name, c := range map[string]struct{ backups, asked, want *resource.Quantity }{
		"a small one stays":             {size("64Mi"), nil, size("64Mi")},
		"a large one is not taken over": {size("1Ti"), nil, nil},
		"the restore's own counts":      {size("64Mi"), size("2Gi"), size("2Gi")},
	} {
		header := rt.Header()
		header.Spec.DataStore.Quota = c.backups
		testenv.Equal(t, name, c.want, Spec(header, rt.Blue, c.asked).DataStore.Quota)
	}
}
