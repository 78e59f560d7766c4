package certificates

import (
	"cmp"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureCreated makes new CAs if theirs were lost. They guard only connections,
// so members and tenants get new certificates and no data is harmed.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Managed() == nil {
		return nil
	}
	name := cc.Object.Name
	authorities, err := r.update(ctx, name, storekey.CASecret(name), func(keys pki.Bundle) error {
		if len(keys) > 0 {
			return r.damaged(name, cmp.Or(keys.RenewCA(storekey.ClientCA, cc.Now), keys.RenewCA(storekey.PeerCA, cc.Now)))
		}
		return errors.Join(keys.AddCA(storekey.ClientCA, storekey.Name(name), cc.Now), keys.AddCA(storekey.PeerCA, storekey.PeerService(name), cc.Now))
	})
	if err != nil {
		return err
	}
	_, err = r.update(ctx, name, storekey.MemberSecret(name), func(files pki.Bundle) error {
		return r.damaged(name, renewMemberFiles(files, authorities, name, r.config.Namespace, cc.Now))
	})
	clients, peers := authorities.Pair(storekey.ClientCA), authorities.Pair(storekey.PeerCA)
	cc.TrustDigest, cc.KeysDigest = naming.Digest(26, clients.Cert, peers.Cert), naming.Digest(26, publicKey(clients), publicKey(peers))
	return err
}

func (r *Resource) damaged(store string, err error) error {
	if err == nil {
		return nil
	}
	return chain.Invalid(v1alpha1.ReasonInvalidCredentials,
		"Secret %s/%s is damaged (%w); restore it, or delete it to have new CAs made", r.config.Namespace, storekey.CASecret(store), err)
}

func (r *Resource) update(ctx context.Context, store, name string, edit func(pki.Bundle) error) (pki.Bundle, error) {
	named := metav1.ObjectMeta{Namespace: r.config.Namespace, Name: name}
	return r.config.Objects.EditSecret(ctx, storekey.Owner(store), named, func(data map[string][]byte) error { return edit(data) })
}
