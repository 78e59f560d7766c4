package bootstrap

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

const (
	clusterInfo   = "cluster-info"
	kubeadmConfig = "kubeadm-config"
	kubeletConfig = "kubelet-config"
)

// configMaps are what a joining node reads. The signatures that the controller
// manager adds to cluster-info stay, since Berth applies only its own key.
func configMaps(cc *controllercontext.Context) []runtime.Object {
	configMap := func(namespace, name, file string, content document.Document) runtime.Object {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{file: document.YAML(content)}}
	}
	status, network := cc.Object.Status, cc.Spec.Network
	kubelet := document.Document{
		"apiVersion": "kubelet.config.k8s.io/v1beta1",
		"kind":       "KubeletConfiguration",
		"authentication": document.Document{
			"anonymous": document.Document{"enabled": false},
			"webhook":   document.Document{"enabled": true},
			"x509":      document.Document{"clientCAFile": "/etc/kubernetes/pki/ca.crt"},
		},
		"authorization":      document.Document{"mode": "Webhook"},
		"cgroupDriver":       "systemd",
		"clusterDNS":         []string{status.DNSServiceIP},
		"clusterDomain":      network.DNSDomain,
		"rotateCertificates": true,
		"serverTLSBootstrap": true,
		"staticPodPath":      "/etc/kubernetes/manifests",
	}
	return []runtime.Object{
		configMap(metav1.NamespacePublic, clusterInfo, "kubeconfig", document.Document{
			"apiVersion": "v1",
			"kind":       "Config",
			"clusters": []document.Document{{"name": "", "cluster": document.Document{
				"server":                     key.NodeURL(cc.Object),
				"certificate-authority-data": cc.Record.Keyring().NodeCAs(),
			}}},
		}),
		configMap(metav1.NamespaceSystem, kubeadmConfig, "ClusterConfiguration", document.Document{
			"apiVersion":           "kubeadm.k8s.io/v1beta4",
			"kind":                 "ClusterConfiguration",
			"kubernetesVersion":    status.Version,
			"controlPlaneEndpoint": key.NodeAddress(cc.Object),
			"imageRepository":      status.Components.ImageRegistry,
			"networking": document.Document{
				"dnsDomain":     network.DNSDomain,
				"podSubnet":     strings.Join(network.PodCIDRs, ","),
				"serviceSubnet": strings.Join(network.ServiceCIDRs, ","),
			},
		}),
		configMap(metav1.NamespaceSystem, kubeletConfig, "kubelet", document.Merge(kubelet, cc.Spec.Kubelet.Config)),
	}
}

// apiAddresses are where default/kubernetes leads: to the proxy on each node, or to those addresses of the tenant's host that it can hold.
func apiAddresses(cc *controllercontext.Context) (addresses []string, port int32) {
	address, proxy := cc.Object.Status.Endpoint, key.NodeProxy(cc.Spec.Network)
	if port = address.Port; key.PodsUseKept(address) {
		port = address.Kept.Port
	} else if address.Type == v1alpha1.EndpointGateway {
		return []string{proxy.Addr().String()}, int32(proxy.Port())
	}
	return slices.DeleteFunc(slices.Clone(cc.HostAddresses), func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err != nil || !address.IsGlobalUnicast() || address.Is4() != proxy.Addr().Is4()
	}), port
}

// endpoints are those of default/kubernetes. The API server would name its pod, which nodes cannot reach.
func endpoints(addresses []string, port int32) []runtime.Object {
	if len(addresses) == 0 {
		return nil
	}
	named := func(label, value string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "kubernetes", Labels: map[string]string{label: value}}
	}
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  named(discoveryv1.LabelServiceName, "kubernetes"),
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Name: new("https"), Port: &port, Protocol: new(corev1.ProtocolTCP)}},
	}
	if strings.Contains(addresses[0], ":") {
		slice.AddressType = discoveryv1.AddressTypeIPv6
	}
	//nolint:staticcheck // Endpoints is deprecated, but clients still read this one.
	subset := corev1.EndpointSubset{Ports: []corev1.EndpointPort{{Name: "https", Port: port, Protocol: corev1.ProtocolTCP}}}
	for _, address := range addresses {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{Addresses: []string{address}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}})
		subset.Addresses = append(subset.Addresses, corev1.EndpointAddress{IP: address})
	}
	//nolint:staticcheck // As above.
	return []runtime.Object{slice, &corev1.Endpoints{ObjectMeta: named(discoveryv1.LabelSkipMirror, "true"), Subsets: []corev1.EndpointSubset{subset}}}
}
