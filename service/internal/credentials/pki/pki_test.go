package pki

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

var start = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCA() *CA { return must(ParseCA(must(NewCA("test", start)), start)) }

func parse(pair Pair) *x509.Certificate { return must(tls.X509KeyPair(pair.Cert, pair.Key)).Leaf }

func TestParseCA(t *testing.T) {
	ca := must(NewCA("test", start))
	for name, c := range map[string]struct {
		pair Pair
		at   time.Time
		want string
	}{
		"no key":      {Pair{Cert: ca.Cert}, start, "ca.crt and ca.key: tls: failed to find any PEM data in key input"},
		"another key": {Pair{Cert: ca.Cert, Key: must(NewCA("other", start)).Key}, start, "private key does not match"},
		"a leaf":      {must(newCA().Issue(Leaf{Client: true}, start)), start, "not a CA's"},
		"expired":     {ca, start.Add(caLifetime + time.Second), "the CA expired on 2039-12-31"},
	} {
		bundle := Bundle{}
		bundle.Put("ca", c.pair)
		if _, err := bundle.CA("ca", c.at); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAnyChangeOfALeafRenewsIt(t *testing.T) {
	ca := newCA()
	leaf := Leaf{CommonName: "a", Groups: []string{"g", "h"}, Hosts: []string{"example.com", "192.0.2.1"}}
	pair := must(ca.Issue(leaf, start))
	for name, change := range map[string]func(*Leaf){
		"name":    func(l *Leaf) { l.CommonName = "b" },
		"groups":  func(l *Leaf) { l.Groups = []string{"g"} },
		"host":    func(l *Leaf) { l.Hosts = []string{"example.org", "192.0.2.1"} },
		"address": func(l *Leaf) { l.Hosts = []string{"example.com"} },
		"usage":   func(l *Leaf) { l.Client = true },
	} {
		changed := leaf
		change(&changed)
		if ca.Current(pair, changed, start) {
			t.Errorf("a change of %s is not noticed", name)
		}
	}
	if newCA().Current(pair, leaf, start) {
		t.Error("another CA of the same name takes the leaf for its own")
	}
	if ca.Current(Pair{Cert: pair.Cert, Key: must(ca.Issue(leaf, start)).Key}, leaf, start) {
		t.Error("a leaf with the wrong key is current")
	}
}

func TestLeafServesItsHostsInAnyOrder(t *testing.T) {
	ca, roots := newCA(), x509.NewCertPool()
	roots.AddCert(ca.cert)
	host := rapid.StringMatching(`[a-z]{1,8}\.example\.com|192\.0\.2\.[1-9]|2001:db8::[1-9a-f]`)
	rapid.Check(t, func(t *rapid.T) {
		leaf := Leaf{
			CommonName: "a", Client: rapid.Bool().Draw(t, "client"), Hosts: rapid.SliceOfN(host, 1, 6).Draw(t, "hosts"),
			Groups: rapid.SliceOfN(rapid.StringMatching(`[a-z:]{1,9}`), 0, 3).Draw(t, "groups"),
		}
		pair := must(ca.Issue(leaf, start))
		cert := parse(pair)
		for _, host := range leaf.Hosts {
			if _, err := cert.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: start.Add(-time.Minute)}); err != nil {
				t.Fatal(err)
			}
		}
		if cert.PublicKey.(*ecdsa.PublicKey).Curve != elliptic.P256() {
			t.Fatal("the key is not P-256")
		}
		leaf.Hosts, leaf.Groups = rapid.Permutation(leaf.Hosts).Draw(t, "hosts again"), rapid.Permutation(leaf.Groups).Draw(t, "groups again")
		if !ca.Current(pair, leaf, start) {
			t.Fatal("a new leaf is not current")
		}
	})
}

func TestRenewal(t *testing.T) {
	ca, leaf := newCA(), Leaf{CommonName: "a", Client: true}
	hours := func(t *rapid.T, label string, most time.Duration) time.Duration {
		return time.Duration(rapid.IntRange(0, int(most.Hours())).Draw(t, label)) * time.Hour
	}
	rapid.Check(t, func(t *rapid.T) {
		// Time is drawn backwards, so that the CA's last year is well covered.
		left := hours(t, "hours left to the CA", caLifetime)
		issued := ca.cert.NotAfter.Add(-left)
		age := hours(t, "age", min(left, 2*LeafLifetime))
		now := issued.Add(age)

		bundle := Bundle{}
		ensure := func(at time.Time) bool {
			before := bundle["a.crt"]
			if err := bundle.EnsureLeaf("a", ca, leaf, at); err != nil {
				t.Fatal(err)
			}
			return !bytes.Equal(before, bundle["a.crt"])
		}
		ensure(issued)
		if got, want := ensure(now), left > LeafLifetime && age >= LeafLifetime/3*2; got != want {
			t.Fatalf("renewed: %t, want %t", got, want)
		}
		if ensure(now) {
			t.Fatal("renewed twice at one time")
		}
		if end := parse(bundle.Pair("a")).NotAfter; end.After(ca.cert.NotAfter) || end.Sub(now) < min(LeafLifetime/3, ca.cert.NotAfter.Sub(now)) {
			t.Fatalf("at %s the leaf ends at %s", now, end)
		}
	})
}

func TestNoSigningKeyIsHandedOutTwice(t *testing.T) {
	bundles := []Bundle{{}, {}, {}, {}}
	var group sync.WaitGroup
	for _, bundle := range bundles {
		group.Go(func() { must(0, bundle.AddSigningKey("sa")) })
	}
	group.Wait()
	for i, bundle := range bundles {
		if slices.ContainsFunc(bundles[:i], func(other Bundle) bool { return bytes.Equal(other["sa.key"], bundle["sa.key"]) }) {
			t.Fatal("two bundles have one key")
		}
	}
}

func TestSigningKeyMatchesItsPublicHalf(t *testing.T) {
	bundle := Bundle{}
	if err := bundle.AddSigningKey("sa"); err != nil {
		t.Fatal(err)
	}
	private, _ := pem.Decode(bundle["sa.key"])
	public, _ := pem.Decode(bundle["sa.pub"])
	if key := must(x509.ParsePKCS1PrivateKey(private.Bytes)); !key.PublicKey.Equal(must(x509.ParsePKIXPublicKey(public.Bytes))) {
		t.Error("the halves do not match")
	}
}
