package pki

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestRenewedCAKeepsItsLeaves(t *testing.T) {
	first := must(NewCA("test", start))
	bundle := Bundle{}
	bundle.Put("ca", first)
	late := start.Add(caLifetime / 3 * 2)
	leaf := must(must(ParseCA(first, late)).Issue(Leaf{CommonName: "user", Client: true}, late))

	if err := bundle.RenewCA("ca", late.AddDate(0, 0, -1)); err != nil || !bytes.Equal(first.Cert, bundle["ca.crt"]) {
		t.Fatalf("the CA was renewed early (%v)", err)
	}
	if err := bundle.RenewCA("ca", late); err != nil {
		t.Fatal(err)
	}
	renewed := must(bundle.CA("ca", start.Add(caLifetime).AddDate(1, 0, 0)))
	if !renewed.Same(first) || !renewed.Current(leaf, Leaf{CommonName: "user", Client: true}, late) {
		t.Error("the renewed CA does not stand for the first")
	}
}

func TestVouchKeepsABoundedChain(t *testing.T) {
	var links []byte
	for range maxLinks + 2 {
		links = must(newCA().Vouch(newCA(), links))
	}
	if count := bytes.Count(links, []byte("BEGIN")); count != maxLinks {
		t.Errorf("there are %d links", count)
	}
}

func TestImportCA(t *testing.T) {
	ca, other := must(NewCA("mine", start)), must(NewCA("other", start))
	leaf := must(newCA().Issue(Leaf{CommonName: "user"}, start))
	future := must(NewCA("mine", start.AddDate(0, 0, 1)))
	pasted := func(text []byte) []byte { return []byte("\ufeff" + strings.ReplaceAll(string(text), "\n", " \r\n  ")) }
	for name, c := range map[string]struct {
		files Bundle
		says  string
	}{
		"kubeadm's names":       {Bundle{"ca.crt": ca.Cert, "ca.key": ca.Key}, ""},
		"with its issuer":       {Bundle{"tls.crt": slices.Concat(ca.Cert, other.Cert), "tls.key": ca.Key, "ca.crt": other.Cert}, ""},
		"pasted on Windows":     {Bundle{"tls.crt": pasted(ca.Cert), "tls.key": pasted(ca.Key)}, ""},
		"with its issuer first": {Bundle{"tls.crt": slices.Concat(other.Cert, ca.Cert), "tls.key": ca.Key}, ""},
		"an encrypted key":      {Bundle{"tls.crt": ca.Cert, "tls.key": encode("ENCRYPTED PRIVATE KEY", []byte("x"))}, "tls.key is encrypted"},
		"the two swapped":       {Bundle{"tls.crt": ca.Key, "tls.key": ca.Cert}, "tls.key holds no private key"},
		"no key":                {Bundle{"ca.crt": ca.Cert}, "needs the entries"},
		"another's key":         {Bundle{"tls.crt": ca.Cert, "tls.key": other.Key}, "does not match"},
		"a leaf":                {Bundle{"tls.crt": leaf.Cert, "tls.key": leaf.Key}, "not a CA"},
		"valid from tomorrow":   {Bundle{"tls.crt": future.Cert, "tls.key": future.Key}, "not valid before"},
	} {
		t.Run(name, func(t *testing.T) {
			_, pair, err := ImportCA(c.files, start)
			if c.says != "" {
				if err == nil || !strings.Contains(err.Error(), c.says) {
					t.Errorf("want an error with %q, got %v", c.says, err)
				}
			} else if diff := cmp.Diff(ca, pair); diff != "" {
				t.Errorf("error %v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestIssuersLeadUpToTheRoot(t *testing.T) {
	root, stranger := must(NewCA("root", start)), must(NewCA("root", start))
	below := func(issuer Pair, name string) Pair {
		pair := must(NewCA(name, start))
		pair.Cert = must(must(ParseCA(issuer, start)).Vouch(must(ParseCA(pair, start)), nil))
		return pair
	}
	middle := below(root, "middle")
	own := below(middle, "own")
	want := Bundle{"a.crt": root.Cert, "b.crt": middle.Cert}.Trusted("a", "b")
	rapid.Check(t, func(t *rapid.T) {
		pool := slices.Concat(rapid.Permutation([][]byte{root.Cert, root.Cert, middle.Cert, own.Cert, stranger.Cert}).Draw(t, "pool")...)
		if diff := cmp.Diff(want, Issuers(pool, own, Pair{})) + cmp.Diff([]byte(nil), Issuers(pool, root)); diff != "" {
			t.Fatal(diff)
		}
	})
}
