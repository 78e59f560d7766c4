package certificates

import (
	"fmt"
	"slices"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

const (
	// minKeyBytes is less than any key in PEM.
	minKeyBytes = 32
	// storeCA stands for the CA of the stores' proxies, which is not in the keyring.
	storeCA = "store"
	// nodesCA stands for the CA that every node is known to trust.
	nodesCA = "nodes"
)

type leaf struct {
	pki.Leaf
	name, issuer string
}

func leaves(cc *controllercontext.Context, record *tenantrecord.Record) []leaf {
	client := func(name, issuer, user string, groups ...string) leaf {
		return leaf{name: name, issuer: issuer, Leaf: pki.Leaf{CommonName: user, Groups: groups, Client: true}}
	}
	adminCA, storeUsers := key.ClientCA, record.Keyring().StoreUsers()
	if record.Rotation.ClusterCAKubeconfigs == v1alpha1.ClusterCAIssuing {
		adminCA = key.CA
	}
	all := []leaf{
		{name: key.APIServer, issuer: nodesCA, Leaf: pki.Leaf{CommonName: "kube-apiserver", Hosts: serverNames(cc)}},
		client(key.KubeletClient, nodesCA, key.KubeletClientUser),
		client(key.FrontProxyClient, key.FrontProxyCA, key.FrontProxyClient),
		client(key.StoreClient, storeCA, etcd.NumberedUser(cc.Object.Status.ID, storeUsers[len(storeUsers)-1])),
		client(key.ControllerManager, key.CA, "system:kube-controller-manager"),
		client(key.Scheduler, key.CA, "system:kube-scheduler"),
		client(key.Admin, adminCA, "berth-admin", "system:masters"),
		{name: key.TunnelServer, issuer: key.TunnelCA, Leaf: pki.Leaf{CommonName: key.TunnelServer, Hosts: tunnelNames(cc)}},
		client(key.TunnelClient, key.TunnelCA, key.TunnelClient),
		client(key.Operator, key.CA, "berth-operator", "system:masters"),
		client(key.TunnelReviewer, key.CA, key.TunnelUser),
	}
	if lifetime := cc.Spec.Certificates.LeafLifetime; lifetime != nil {
		for i := range all {
			all[i].Lifetime = lifetime.Duration
		}
	}
	return all
}

func serverNames(cc *controllercontext.Context) []string {
	service := key.Object(cc.Object)
	names := []string{
		"localhost", "127.0.0.1", "::1",
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + cc.Spec.Network.DNSDomain,
		service.Name + "." + service.Namespace + ".svc",
	}
	for _, cidr := range cc.Spec.Network.ServiceCIDRs {
		names = append(names, key.APIServiceIP(cidr))
	}
	for _, host := range cc.GatewayHosts() {
		names = append(names, gatewayname.Nodes.At(host))
	}
	return slices.Concat(names, key.Hosts(cc.Object, cc.WantedHost), cc.Spec.Endpoint.ExtraSANs)
}

func tunnelNames(cc *controllercontext.Context) []string {
	names := append(key.Hosts(cc.Object, cc.WantedHost), key.EgressHost(cc.Object))
	for _, host := range cc.GatewayHosts() {
		names = append(names, gatewayname.Tunnel.At(host))
	}
	if own := cc.Object.Status.Tunnel.Host; own != "" {
		names = append(names, own)
	}
	return names
}

// renewLeaves issues each leaf that is missing, outdated or old. It fails if a lasting key is unusable.
func renewLeaves(record *tenantrecord.Record, wanted []leaf, store *pki.CA, now time.Time) error {
	keys := record.Keys
	if _, err := secretbox.Of(keys, record.Rotation.Encryption); err != nil {
		return err
	}
	for _, name := range []string{key.ServiceAccount + ".key", key.ServiceAccount + ".pub"} {
		if len(keys[name]) < minKeyBytes {
			return fmt.Errorf("%s is missing or cut short", name)
		}
	}
	issuers := map[string]*pki.CA{storeCA: store}
	for _, name := range []string{key.CA, key.FrontProxyCA, key.TunnelCA, key.ClientCA, keyring.NextClientCA} {
		var err error
		// Berth hands all but the cluster CA to those who trust them, so they need no rotation to last.
		if name != key.CA {
			err = keys.RenewCA(name, now)
		}
		if err == nil {
			issuers[name], err = keys.CA(name, now)
		}
		if err != nil {
			return err
		}
	}
	issuers[nodesCA] = issuers[key.CA]
	if nodesMoving(record) && !keyring.Linked(keys) {
		// An old CA that has run out meanwhile is of no use to any node.
		if old, err := keys.CA(key.OtherCA, now); err == nil {
			issuers[nodesCA] = old
		}
	}
	for _, l := range wanted {
		if err := keys.EnsureLeaf(l.name, issuers[l.issuer], l.Leaf, now); err != nil {
			return err
		}
	}
	return nil
}

// nodesMoving reports whether the new CA signs while some node may trust only the old.
func nodesMoving(record *tenantrecord.Record) bool {
	return record.Rotation.CA.Stage == v1alpha1.StageSigning || record.Rotation.CA.Stage == v1alpha1.StageMoving
}
