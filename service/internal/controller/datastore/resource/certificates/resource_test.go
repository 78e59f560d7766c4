package certificates

import (
	"crypto/tls"
	"crypto/x509"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

func setUp(t *testing.T, objects ...client.Object) (*dt.Cluster, *Resource) {
	t.Helper()
	cluster := dt.NewCluster(t, objects...)
	resource, err := New(Config{Objects: cluster.Objects, Namespace: dt.Namespace})
	testenv.Must(t, err)
	return cluster, resource
}

func writes(requests ...string) dt.Effects { return dt.Effects{Writes: requests} }

func TestEnsureCreated(t *testing.T) {
	for name, c := range map[string]struct {
		members int32
		objects []client.Object
		refuse  string
		want    dt.Effects
	}{
		"an external store needs nothing": {},
		"the CAs are stored first":        {members: 3, want: writes("create Secret STORE-ca", "create Secret STORE-tls")},
		"CAs that were not stored sign nothing": {members: 3, refuse: "create Secret STORE-ca",
			want: dt.Effects{Returned: "transient ReconcileError: cannot create Secret berth/STORE-ca: simulated refusal"}},
		"someone else's Secret is not taken": {members: 1, objects: []client.Object{&corev1.Secret{ObjectMeta: dt.Foreign("STORE-ca")}},
			want: dt.Effects{Returned: "invalid NameTaken: Secret berth/STORE-ca exists and Berth did not make it; delete or rename it"}},
		"damaged CAs are not replaced": {
			members: 1, objects: []client.Object{&corev1.Secret{ObjectMeta: dt.Owned("STORE-ca"), Data: pki.Bundle{"ca.crt": []byte("x")}}},
			want: dt.Effects{Returned: "invalid InvalidCredentials: Secret berth/STORE-ca is damaged " +
				"(ca.crt and ca.key: tls: failed to find any PEM data in certificate input); restore it, or delete it to have new CAs made"}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, c.objects...)
			cluster.RefuseAll(c.refuse, dt.ErrRefused)
			testenv.Equal(t, "result", c.want, cluster.Run(t, resource.EnsureCreated, dt.Pass(c.members)))
		})
	}
}

func TestEnsureCreatedAgain(t *testing.T) {
	type result struct {
		dt.Effects
		MembersRestart, AllAtOnce bool
	}
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		later time.Duration
		lost  string
		want  result
	}{
		"current certificates stay":                {later: 200 * day},
		"old leaves are renewed in place":          {later: 250 * day, want: result{Effects: writes("update Secret STORE-tls")}},
		"lost leaves come from the same CAs":       {lost: "STORE-tls", want: result{Effects: writes("create Secret STORE-tls")}},
		"lost CAs are replaced, with a restart":    {lost: "STORE-ca", want: result{writes("create Secret STORE-ca", "update Secret STORE-tls"), true, true}},
		"old CAs are signed again with their keys": {later: 2500 * day, want: result{writes("update Secret STORE-ca", "update Secret STORE-tls"), true, false}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t)
			first, second := dt.Pass(3), dt.Pass(3)
			cluster.Run(t, resource.EnsureCreated, first)
			if c.lost != "" {
				testenv.Must(t, cluster.Objects.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: dt.Owned(c.lost)}))
			}
			second.Now = second.Now.Add(c.later)
			effects := cluster.Run(t, resource.EnsureCreated, second)
			testenv.Equal(t, "result", c.want, result{effects, first.TrustDigest != second.TrustDigest, first.KeysDigest != second.KeysDigest})
		})
	}
}

func TestMemberFiles(t *testing.T) {
	cluster, resource := setUp(t)
	cluster.Run(t, resource.EnsureCreated, dt.Pass(3))
	secret := &corev1.Secret{ObjectMeta: dt.Owned("STORE-tls")}
	testenv.Equal(t, "it exists", true, cluster.Find(secret))
	testenv.Equal(t, "result", []string{"ca.crt", "peer-ca.crt", "peer.crt", "peer.key", "server.crt", "server.key"}, slices.Sorted(maps.Keys(secret.Data)))

	member := storekey.Name(dt.Name) + "-2." + storekey.PeerDomain(dt.Name, dt.Namespace)
	for name, c := range map[string]struct {
		pair, ca, host string
		usage          x509.ExtKeyUsage
		want           bool
	}{
		"clients trust the Service":         {"server", "ca", storekey.ClientHost(dt.Name, dt.Namespace), x509.ExtKeyUsageServerAuth, true},
		"clients trust a member":            {"server", "ca", member, x509.ExtKeyUsageServerAuth, true},
		"a peer serves":                     {"peer", "peer-ca", member, x509.ExtKeyUsageServerAuth, true},
		"a peer calls":                      {"peer", "peer-ca", "", x509.ExtKeyUsageClientAuth, true},
		"the client CA vouches for no peer": {"server", "peer-ca", "", x509.ExtKeyUsageAny, false},
		"a member is no client":             {"server", "ca", "", x509.ExtKeyUsageClientAuth, false},
	} {
		pair, err := tls.X509KeyPair(secret.Data[c.pair+".crt"], secret.Data[c.pair+".key"])
		testenv.Must(t, err)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(secret.Data[c.ca+".crt"])
		_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: c.host, CurrentTime: dt.Now, KeyUsages: []x509.ExtKeyUsage{c.usage}})
		if (err == nil) != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEnsureDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		inUse bool
		want  dt.Effects
	}{
		"an unused store gets no keys": {},
		"a store in use is kept up":    {true, writes("create Secret STORE-ca", "create Secret STORE-tls")},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t)
			cc := dt.Pass(1)
			cc.InUse = c.inUse
			testenv.Equal(t, "result", c.want, cluster.Run(t, resource.EnsureDeleted, cc))
		})
	}
}
