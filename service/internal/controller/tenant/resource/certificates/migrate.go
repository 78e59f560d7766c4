package certificates

import (
	"errors"
	"slices"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
)

// migrate gives a keyring of Berth 0.2.0 its client CAs, and drops the certificate that all tunnel agents shared.
func migrate(record *tenantrecord.Record, now time.Time) error {
	if record.Keyring().HasClientCA() {
		return nil
	}
	// No node has joined a tenant whose control plane has never run.
	record.Rotation.ClusterCAKubeconfigs, record.Rotation.UnverifiedKubelets = v1alpha1.ClusterCAIssuing, record.Version != ""
	record.Keys.Remove("tunnel-agent")
	return errors.Join(keyring.AddClientCA(record.Keys, key.ClientCA, record.ID, now), keyring.AddClientCA(record.Keys, keyring.NextClientCA, record.ID, now))
}

// unverifiedKubelets turns false at the moment when no kubelet is left that the check would cut off.
func unverifiedKubelets(cc *controllercontext.Context, was bool) bool {
	allSigned := cc.Nodes.Known && !slices.ContainsFunc(cc.Nodes.Items, func(n tenantapi.Node) bool { return n.Serving.CA == "" })
	return key.SelfSignedKubelets(cc.Spec) || cc.Adopted() || was && !allSigned
}
