//go:build apiserver

package service

import (
	"bytes"
	"maps"
	"sync"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/etcd"
)

func expectFault(t *testing.T, err error, reason string, words ...string) {
	t.Helper()
	must(t, refusal(err, append(words, "DataStore main")...))
	expect(t, reason, chain.Classify(err).Reason)
}

// check opens the member with its own keys and those in changes.
func (m *member) check(t *testing.T, changes pki.Bundle) error {
	credentials := maps.Clone(m.keys)
	maps.Copy(credentials, changes)
	store, err := m.open(t, credentials)
	if err == nil {
		_, err = store.Check(t.Context())
	}
	return err
}

func TestAPIStoreNeedsAuth(t *testing.T) {
	m := startEtcd(t)
	store, err := m.open(t, m.keys)
	must(t, err)
	_, err = store.Check(t.Context())
	expectFault(t, err, v1alpha1.ReasonUnsuitableStore, "auth is off")

	var revisions [2][2]int64
	for i := range revisions {
		must(t, store.EnableAuth(t.Context()))
		release, err := store.Check(t.Context())
		must(t, err)
		expect(t, "3.6.", release[:4])
		revisions[i] = m.revisions(t)
	}
	expect(t, revisions[0], revisions[1])
}

func TestAPIStoreCredentials(t *testing.T) {
	m, _ := startStore(t)
	crlf := func(text []byte) []byte { return append(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), '\n') }
	root, nobody := m.issue(t, pki.Leaf{CommonName: "root", Client: true}), m.issue(t, pki.Leaf{CommonName: "nobody", Client: true})
	must(t, m.check(t, pki.Bundle{
		"ca.crt": crlf(m.keys["ca.crt"]), "ca.key": crlf(m.keys["ca.key"]), "server-ca.crt": crlf(m.keys["ca.crt"]), "tls.crt": crlf(root.Cert),
		"tls.key": crlf(root.Key),
	}))

	must(t, m.check(t, pki.Bundle{"ca.key": nil, "tls.crt": root.Cert, "tls.key": root.Key}))

	for want, changes := range map[string]pki.Bundle{
		"ca.crt and ca.key":            {"ca.key": nil},
		"tls.crt and tls.key":          {"tls.crt": root.Cert},
		"server-ca.crt holds no PEM":   {"server-ca.crt": []byte("text")},
		"give that user the root role": {"tls.crt": nobody.Cert, "tls.key": nobody.Key},
	} {
		t.Run(want, func(t *testing.T) { expectFault(t, m.check(t, changes), v1alpha1.ReasonInvalidCredentials, want) })
	}
	_, err := m.open(t, nil)
	expectFault(t, err, v1alpha1.ReasonInvalidCredentials, "Secret berth-system/etcd, do not exist")
}

func TestAPIStoreThatDoesNotAnswerSaysWhy(t *testing.T) {
	up, _ := startStore(t)
	down := startEtcd(t)
	down.stop()
	// Each case waits out the deadline, so they wait together.
	var cases sync.WaitGroup
	for want, c := range map[string]struct {
		member  *member
		changes pki.Bundle
	}{
		"connection refused":                      {down, nil},
		"certificate signed by unknown authority": {up, newAuthority(t)},
	} {
		cases.Go(func() {
			t.Run(want, func(t *testing.T) {
				expectFault(t, c.member.check(t, c.changes), v1alpha1.ReasonDataStoreUnavailable, c.member.url, want)
			})
		})
	}
	cases.Wait()
}

func TestAPIPoolFollowsItsSecret(t *testing.T) {
	t.Cleanup(func() { sweep(t) })
	m, _ := startStore(t)
	object, secret := m.objects(newAuthority(t))
	must(t, admin.Create(t.Context(), secret))
	pool := etcd.NewPool(owned.Objects{Client: admin, Live: admin}, home)
	defer pool.CloseAll()
	open := func() etcd.Store {
		store, err := pool.Open(t.Context(), object)
		must(t, err)
		return store
	}
	if first, second := open(), open(); first != second {
		t.Error("the connection is not kept")
	}
	works := func() {
		_, err := open().Check(t.Context())
		must(t, err)
	}
	secret.Data = m.keys
	must(t, admin.Update(t.Context(), secret))
	works()
	pool.Close(object.Name)
	works()
}
