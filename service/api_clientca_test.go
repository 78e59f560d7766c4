//go:build apiserver

package service

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestAPIStoreThatRefusesTheClientCASaysSo(t *testing.T) {
	m, _ := startStore(t)
	untrusted := newAuthority(t)
	untrusted["server-ca.crt"] = m.keys["ca.crt"]
	expectFault(t, m.check(t, untrusted), v1alpha1.ReasonDataStoreUnavailable, "remote error: tls")
}
