package tenantclient

import (
	"net/http"
	"testing"
)

func TestAdvertisedAddressIsProbedAfterALostFirstRequest(t *testing.T) {
	target := simulate(t, losingTheFirstRequest())
	target.Advertised = simulate(t, answer(http.StatusOK, "")).Service
	_, next := startProber(t)
	if got := next(target); got != (Result{Advertised: wrongCertificate}) {
		t.Errorf("an address that was never probed: got %+v", got)
	}
}
