package tenantapi

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestAdvertisedAddressIsProbedAfterALostFirstRequest(t *testing.T) {
	target := simulate(t, losingTheFirstRequest())
	target.Advertised = simulate(t, answer(http.StatusOK, "")).Service
	_, next := startProber(t)
	if got := next(target); got != (Result{Advertised: wrongCertificate, Addresses: loopback}) {
		t.Errorf("an address that was never probed: got %+v", got)
	}
}

func TestAdvertisedHostIsResolved(t *testing.T) {
	for advertised, want := range map[string]string{"127.0.0.2:6443": "127.0.0.2", "[::1]:6443": "::1", "127.0.0.1": ""} {
		if got, err := resolve(t.Context(), Target{Advertised: advertised}); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q and %v, want %q", advertised, got, err, want)
		}
	}
	got := strings.Split(must(resolve(t.Context(), Target{Advertised: "127.0.0.2:6443", PodsHost: "localhost"})), " ")
	if !slices.Contains(got, loopback) || !slices.IsSorted(got) {
		t.Errorf("localhost: got %q", got)
	}
}
