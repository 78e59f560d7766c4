package tenant

import (
	"crypto/x509"
	"encoding/pem"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func (s *simulation) serviceType() corev1.ServiceType {
	service := &corev1.Service{ObjectMeta: key.Object(s.Tenant)}
	s.Find(service)
	return service.Spec.Type
}

func (s *simulation) serverCertificate() *x509.Certificate {
	block, _ := pem.Decode(s.Context().Record.Keys.Pair(key.APIServer).Cert)
	certificate, err := x509.ParseCertificate(block.Bytes)
	s.Must(err)
	return certificate
}

func TestToTheGatewayAndBack(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Run(tt.Version)
	s.converge()
	check := func(what, host, tunnel string, kept v1alpha1.KeptAddress, service corev1.ServiceType, forNodes bool) {
		t.Helper()
		s.converge()
		status := s.Tenant.Status
		testenv.Equal(t, what, []any{v1alpha1.TenantReady, host, tunnel, kept, service, forNodes}, []any{
			status.Phase, status.Endpoint.Host, status.Tunnel.Host, status.Endpoint.Kept, s.serviceType(),
			slices.Contains(s.serverCertificate().DNSNames, "nodes."+tt.GatewayHost),
		})
	}
	endpoint := func() *v1alpha1.Endpoint { return &s.Tenant.Spec.Endpoint }
	endpoint().Type = v1alpha1.EndpointGateway
	check("to the gateway", tt.GatewayHost, "tunnel."+tt.GatewayHost, v1alpha1.KeptAddress{Host: tt.Host, Port: tt.NodePort, Type: "NodePort"}, "NodePort", true)
	endpoint().RetiredHosts = []string{tt.Host}
	check("the node port is retired", tt.GatewayHost, "tunnel."+tt.GatewayHost, v1alpha1.KeptAddress{}, "ClusterIP", true)
	endpoint().Type, endpoint().RetiredHosts = v1alpha1.EndpointNodePort, nil
	check("back", tt.Host, tt.Host, v1alpha1.KeptAddress{Host: tt.GatewayHost, Port: 443, Type: "Gateway"}, "NodePort", true)
	endpoint().RetiredHosts = []string{tt.GatewayHost}
	check("the gateway is retired", tt.Host, tt.Host, v1alpha1.KeptAddress{}, "NodePort", false)
}

func TestASleepersCertificatesAreRenewed(t *testing.T) {
	s := newSimulation(t)
	s.Tenant.Spec.Endpoint.Type, s.Tenant.Spec.Sleep.After = v1alpha1.EndpointGateway, &metav1.Duration{Duration: time.Hour}
	s.converge()
	s.Now = s.Now.Add(time.Hour)
	s.converge()
	testenv.Equal(t, "asleep", "Sleeping", tenantstate.Condition(s.Tenant, v1alpha1.ConditionReady).Reason)
	testenv.Equal(t, "the writes of a sleeper", nil, s.converge())

	end, started := s.serverCertificate().NotAfter, len(s.pods)
	s.Now = end.Add(-time.Hour)
	s.converge()
	testenv.Equal(t, "renewed, and pods started for that", []any{true, started}, []any{s.serverCertificate().NotAfter.After(end), len(s.pods)})

	s.Tenant.Annotations = map[string]string{v1alpha1.LastUsedAnnotation: s.Now.Format(time.RFC3339)}
	s.converge()
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal Sleeping", "Normal Provisioned"}, s.events)
}
