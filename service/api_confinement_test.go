//go:build apiserver

package service

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/storekey"
)

// TestAPITenantIsConfined starts from what the holder of a tenant's namespace can read there.
func TestAPITenantIsConfined(t *testing.T) {
	p := newPlatform(t)
	operator, neighbour := p.startWithData(t)
	tenant := p.addTenant(t, "green")
	eventually(t, func() error { return awaitsPods(t, tenant) })
	operator.stop(t)
	files, deployment := &corev1.Secret{ObjectMeta: key.PodSecret(tenant)}, &appsv1.Deployment{ObjectMeta: key.Object(tenant)}
	must(t, reload(t, files))
	must(t, reload(t, deployment))

	t.Run("its store certificate is nothing to etcd", func(t *testing.T) {
		err := p.check(t, pki.Bundle{"tls.crt": files.Data[key.StoreClient+".crt"], "tls.key": files.Data[key.StoreClient+".key"]})
		expectFault(t, err, v1alpha1.ReasonDataStoreUnavailable, "refuses Berth's certificate")
	})
	t.Run("its pods are restricted and have no token", func(t *testing.T) { tryPrivilegedPods(t, p.namespace, deployment.Spec.Template.Spec) })
	t.Run("its NetworkPolicy, in a simulation, keeps it from the cluster", func(t *testing.T) { tryTheNetworkPolicy(t, tenant, neighbour) })

	t.Run("its namespace holds no key of the store, and no weak one", func(t *testing.T) {
		for name, content := range files.Data {
			if !strings.HasSuffix(name, ".key") {
				continue
			}
			expect(t, false, slices.Equal(content, p.keys["ca.key"]))
			parsed, err := keyutil.ParsePrivateKeyPEM(content)
			must(t, err)
			got, want := "", "P-256"
			switch private := parsed.(type) {
			case *ecdsa.PrivateKey:
				got = private.Params().Name
			case *rsa.PrivateKey:
				got = fmt.Sprint("RSA-", private.N.BitLen())
			}
			if name == key.ServiceAccount+".key" {
				want = "RSA-2048"
			}
			expect(t, name+" "+want, name+" "+got)
		}
	})
}

func tryPrivilegedPods(t *testing.T, namespace string, spec corev1.PodSpec) {
	must(t, admin.Patch(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		merge(`{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)))
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "control-plane"}, Spec: spec}
	lax := pod.DeepCopy()
	lax.Spec.Containers[0].SecurityContext.AllowPrivilegeEscalation = new(true)
	eventually(t, func() error {
		return refusal(admin.Create(t.Context(), lax.DeepCopy(), client.DryRunAll), "violates PodSecurity")
	})
	must(t, admin.Create(t.Context(), pod, client.DryRunAll))
	expect(t, new(false), pod.Spec.AutomountServiceAccountToken)

	for field, plane := range map[string]string{
		"hostNetwork":        `{hostNetwork: true}`,
		"serviceAccountName": `{serviceAccountName: berth}`,
		"securityContext":    `{apiServer: {securityContext: {privileged: true}}}`,
		"hostPath":           `{apiServer: {extraVolumes: [{mountPath: /host, hostPath: {path: /}}]}}`,
	} {
		asked := manifest(t, "TenantCluster", namespace, version+"controlPlane: "+plane)
		must(t, refusal(admin.Create(t.Context(), asked, client.DryRunAll), "unknown field", field))
	}
}

// tryTheNetworkPolicy evaluates the egress rules as a network plugin would. No packet is sent.
func tryTheNetworkPolicy(t *testing.T, tenant, neighbour *v1alpha1.TenantCluster) {
	policy := &networkingv1.NetworkPolicy{ObjectMeta: key.Object(tenant)}
	must(t, reload(t, policy))
	expect(t, []networkingv1.PolicyType{"Ingress", "Egress"}, policy.Spec.PolicyTypes)
	reaches := func(address string, pod labels.Set) bool {
		to := netip.MustParseAddrPort(address)
		within := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(to.Addr()) }
		port := func(p networkingv1.NetworkPolicyPort) bool { return p.Port.IntValue() == int(to.Port()) }
		peer := func(p networkingv1.NetworkPolicyPeer) bool {
			if p.IPBlock != nil {
				return within(p.IPBlock.CIDR) && !slices.ContainsFunc(p.IPBlock.Except, within)
			}
			return pod != nil && labels.SelectorFromSet(p.PodSelector.MatchLabels).Matches(pod)
		}
		return slices.ContainsFunc(policy.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
			return (len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, port)) && (len(rule.To) == 0 || slices.ContainsFunc(rule.To, peer))
		})
	}
	tunnel := fmt.Sprint("10.244.0.5:", key.EgressPort)
	for name, c := range map[string]struct{ want, got bool }{
		"DNS":                  {true, reaches("10.96.0.10:53", nil)},
		"a store's proxy":      {true, reaches("10.244.0.7:2379", storekey.ProxySelector("main"))},
		"a store's member":     {false, reaches("10.244.0.8:2379", storekey.Selector("main"))},
		"its tunnel":           {true, reaches(tunnel, key.TunnelSelector(tenant))},
		"the internet":         {true, reaches("192.0.2.1:443", nil)},
		"a neighbour's tunnel": {false, reaches(tunnel, key.TunnelSelector(neighbour))},
		"a neighbour's API":    {false, reaches("10.244.0.6:6443", key.Selector(neighbour))},
		"the management API":   {false, reaches("10.96.0.1:443", nil)},
		"a kubelet":            {false, reaches("[fd00::1]:10250", nil)},
		"a link-local service": {false, reaches("169.254.1.1:80", nil)},
	} {
		if c.got != c.want {
			t.Errorf("it reaches %s: %t", name, c.got)
		}
	}
}
