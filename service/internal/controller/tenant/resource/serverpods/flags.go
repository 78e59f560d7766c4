package serverpods

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

func cert(pair string) string       { return key.Path(pair + ".crt") }
func privateKey(pair string) string { return key.Path(pair + ".key") }

func apiServerFlags(cc *controllercontext.Context, store string) []string {
	var optional []string
	if cc.Record.Keyring().VerifiesKubelets() {
		optional = append(optional, "--kubelet-certificate-authority="+cert(key.CA))
	}
	// Only the API server can ask a busy client to connect again, and so to leave a gateway pod that is stopping.
	if len(cc.GatewayHosts()) > 0 {
		optional = append(optional, "--goaway-chance=0.005")
	}
	return append([]string{
		// Workers cannot reach a pod's address, so it must not become default/kubernetes.
		"--advertise-address=$(POD_IP)",
		"--endpoint-reconciler-type=none",
		fmt.Sprintf("--secure-port=%d", key.APIPort),
		"--tls-cert-file=" + cert(key.APIServer),
		"--tls-private-key-file=" + privateKey(key.APIServer),
		"--service-cluster-ip-range=" + strings.Join(cc.Spec.Network.ServiceCIDRs, ","),

		"--etcd-servers=" + store,
		"--etcd-prefix=" + cc.Object.Status.DataStore.Prefix,
		"--etcd-cafile=" + key.Path(key.StoreCAFile),
		"--etcd-certfile=" + cert(key.StoreClient),
		"--etcd-keyfile=" + privateKey(key.StoreClient),
		// Revisions are shared, so compaction is the store's own work. With 0 in place of a century, the API server would not follow it.
		"--etcd-compaction-interval=876000h",
		"--encryption-provider-config=" + key.Path(key.EncryptionConfigFile),

		"--client-ca-file=" + key.Path(key.ClientCAsFile),
		"--enable-bootstrap-token-auth=true",
		"--enable-admission-plugins=NodeRestriction",
		"--allow-privileged=true",
		"--service-account-key-file=" + key.Path(key.ServiceAccount+".pub"),
		"--service-account-signing-key-file=" + privateKey(key.ServiceAccount),

		"--kubelet-client-certificate=" + cert(key.KubeletClient),
		"--kubelet-client-key=" + privateKey(key.KubeletClient),
		"--kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname",
		"--proxy-client-cert-file=" + cert(key.FrontProxyClient),
		"--proxy-client-key-file=" + privateKey(key.FrontProxyClient),
		"--requestheader-client-ca-file=" + cert(key.FrontProxyCA),
		"--requestheader-allowed-names=" + key.FrontProxyClient,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",

		"--profiling=false",
		// A pod that is told to stop serves on until the Service and any load balancer have dropped it, and then ends its watches.
		"--shutdown-delay-duration=" + key.ShutdownDelay(cc.Spec).String(),
		"--shutdown-watch-termination-grace-period=1s",
	}, optional...)
}

func controllerManagerFlags(cc *controllercontext.Context) []string {
	network := cc.Spec.Network
	flags := append(clientFlags(key.ControllerManager),
		"--kubeconfig="+key.Path(key.KubeconfigFile(key.ControllerManager)),
		"--controllers=*,bootstrapsigner,tokencleaner",
		"--use-service-account-credentials=true",
		// At its start it makes an account and a token for each controller, which the default burst spreads over seconds.
		"--kube-api-burst=200",
		"--service-account-private-key-file="+privateKey(key.ServiceAccount),
		"--root-ca-file="+key.Path(key.RootCAsFile),
	)
	flags = append(append(flags, signerFlags()...),
		"--profiling=false",
		"--allocate-node-cidrs=true",
		"--cluster-cidr="+strings.Join(network.PodCIDRs, ","),
		"--service-cluster-ip-range="+strings.Join(network.ServiceCIDRs, ","),
	)
	// The program refuses the flag for any family beside one for a single family.
	if slices.ContainsFunc(cc.Spec.ControlPlane.ControllerManager.ExtraArgs, func(a v1alpha1.Arg) bool { return a.Name == "node-cidr-mask-size" }) {
		return flags
	}
	for _, cidr := range network.PodCIDRs {
		flags = append(flags, nodeMaskFlag(netip.MustParsePrefix(cidr))...)
	}
	return flags
}

// signerFlags leave nodes' certificates to the cluster CA. Any other client's comes from the
// client CA, so that a revocation also ends those that an admin had signed for itself.
func signerFlags() []string {
	signs := func(signer, certificate, pair string) []string {
		return []string{"--cluster-signing-" + signer + "cert-file=" + certificate, "--cluster-signing-" + signer + "key-file=" + privateKey(pair)}
	}
	clusterCA := key.Path(key.SignerFile)
	return slices.Concat(
		signs("kubelet-client-", clusterCA, key.CA),
		signs("kubelet-serving-", clusterCA, key.CA),
		signs("kube-apiserver-client-", cert(key.ClientCA), key.ClientCA),
	)
}

// nodeMaskFlag is needed only where the default size of a node's range does not
// fit: it must lie within the pod range, and for IPv6 within 16 bits of it.
func nodeMaskFlag(pods netip.Prefix) []string {
	family, standard, size := "ipv4", 24, max(24, pods.Bits())
	if pods.Addr().Is6() {
		family, standard, size = "ipv6", 64, min(64, pods.Bits()+16)
		if pods.Bits() >= standard {
			size = min(pods.Bits()+16, max(pods.Bits(), 120))
		}
	}
	if size == standard {
		return nil
	}
	return []string{fmt.Sprintf("--node-cidr-mask-size-%s=%d", family, size)}
}

func schedulerFlags() []string {
	return append(clientFlags(key.Scheduler),
		"--config="+key.Path(key.SchedulerConfigFile),
		// The lease is the evidence that the scheduler works, and a user's --config could move it.
		"--leader-elect-resource-namespace=kube-system",
		"--leader-elect-resource-name=kube-scheduler",
	)
}

func clientFlags(pair string) []string {
	kubeconfig := key.Path(key.KubeconfigFile(pair))
	return []string{
		"--authentication-kubeconfig=" + kubeconfig,
		"--authorization-kubeconfig=" + kubeconfig,
		// The lookup would fail, and end the program, while the API server beside it is starting.
		"--authentication-skip-lookup=true",
		"--client-ca-file=" + cert(key.CA),
		// It answers probes with its client certificate, which the kubelet does not check.
		// Given none, it makes two RSA keys at each start, while the API server beside it needs the processor.
		"--tls-cert-file=" + cert(pair),
		"--tls-private-key-file=" + privateKey(pair),
		// A rolling change runs two, even with one replica. The lease outlasts a store's own election.
		"--leader-elect=true",
		"--leader-elect-lease-duration=30s",
		"--leader-elect-renew-deadline=25s",
		// Its first try comes before the API server beside it can authorize one, and the next up to 2.2 periods later.
		"--leader-elect-retry-period=1s",
	}
}
