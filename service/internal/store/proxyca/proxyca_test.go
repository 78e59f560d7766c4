package proxyca

import (
	"errors"
	"testing"
	"time"

	"berth.dev/berth/service/internal/testenv"
)

func TestWhoeverComesFirstMakesTheOneCA(t *testing.T) {
	objects, now := testenv.NewCluster(t).Objects, time.Now()
	_, err := Read(t.Context(), objects, "berth", now)
	testenv.Equal(t, "before it is made", true, errors.Is(err, errMissing))
	tenants, err := Ensure(t.Context(), objects, "berth", now)
	testenv.Must(t, err)
	stores, err := Renew(t.Context(), objects, "berth", now)
	testenv.Must(t, err)
	testenv.Equal(t, "the CA", tenants.PEM, stores.PEM)
}
