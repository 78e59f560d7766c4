package tenantrecord

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/placement"
)

var blue = types.NamespacedName{Namespace: "team", Name: "blue"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRing() *Record {
	return &Record{
		Description: Description{Namespace: "team", Name: "blue", ID: "one", Data: placement.Data{DataStore: "main", Prefix: "/one/1"}},
		Keys:        pki.Bundle{"ca.key": []byte("key")},
	}
}

// saved returns records in a simulated cluster, with one for blue.
func saved(t *testing.T) (Records, *Record) {
	t.Helper()
	scheme, err := owned.Scheme()
	must(t, err)
	c := fake.NewClientBuilder().WithScheme(scheme).Build()
	records, record := Records{Objects: owned.Objects{Client: c, Live: c}, Namespace: "berth"}, newRing()
	must(t, records.Save(t.Context(), record))
	return records, record
}

func TestRoundTrip(t *testing.T) {
	records, want := saved(t)
	got, err := records.Get(t.Context(), blue)
	must(t, err)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Record{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	must(t, records.Save(t.Context(), got))
	if got.stored.ResourceVersion != want.stored.ResourceVersion {
		t.Error("an unchanged keyring was written")
	}
	for range 2 {
		must(t, records.Delete(t.Context(), blue))
	}
	if got, err := records.Get(t.Context(), blue); got != nil || err != nil {
		t.Errorf("after deletion: got %v, %v", got, err)
	}
}

func TestACacheWithoutKeysGivesWholeRecords(t *testing.T) {
	records, want := saved(t)
	live, reads := records.Objects.Client.(client.WithWatch), 0
	stored := want.stored.DeepCopy()
	stored.UID = types.UID(rand.Text())
	Condense(stored)
	if stored.Data["ca.key"] != nil {
		t.Error("the cache has a key")
	}
	records.Objects.Client = fake.NewClientBuilder().WithScheme(live.Scheme()).WithObjects(stored).Build()
	records.Objects.Live = interceptor.NewClient(live, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			reads++
			return c.Get(ctx, name, into)
		},
	})
	described, err := records.WithoutKeys().OfName(t.Context(), blue)
	must(t, err)
	if diff := cmp.Diff(want.Description, described.Description); diff != "" || reads != 0 {
		t.Errorf("after %d reads of the API server (-want +got):\n%s", reads, diff)
	}
	for range 2 {
		got, err := records.OfName(t.Context(), blue)
		must(t, err)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Record{})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	usage, err := records.Usage(t.Context(), "main")
	must(t, err)
	if reads != 1 || !usage.Retained.Has("team/blue") {
		t.Errorf("after %d reads of the API server, the store has %v", reads, usage)
	}
}

func TestSaveNeverOverwritesKeysThatItHasNotRead(t *testing.T) {
	records, stale := saved(t)
	if err := records.Save(t.Context(), newRing()); !apierrors.IsAlreadyExists(err) {
		t.Errorf("a second creation: got %v", err)
	}
	fresh, err := records.Get(t.Context(), blue)
	must(t, err)
	fresh.Version, stale.Version = "v1.34.3", "v1.33.0"
	must(t, records.Save(t.Context(), fresh))
	if err := records.Save(t.Context(), stale); !apierrors.IsConflict(err) {
		t.Errorf("a stale update: got %v", err)
	}
}

func TestDamagedRecordIsRefusedAndStillCounts(t *testing.T) {
	for text, want := range map[string]string{
		``:                                   "restore the Secret",
		`{"namespace":"team","name":"blue"}`: "restore the Secret",
		`{"namespace":"other","name":"blue","id":"two"}`:           "does not describe team/blue",
		`{"format":2,"namespace":"team","name":"blue","id":"one"}`: "upgrade Berth",
	} {
		records, record := saved(t)
		record.stored.Data[recordKey] = []byte(text)
		must(t, records.Objects.Client.Update(t.Context(), record.stored))
		got, err := records.Get(t.Context(), blue)
		if got != nil || err == nil || chain.Classify(err).Reason != v1alpha1.ReasonKeysMissing || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want KeysMissing with %q", text, err, want)
		}
		if usage, err := records.Usage(t.Context(), "main"); err != nil || usage.Retained.Len() != 1 {
			t.Errorf("%s: got %v, %v", text, usage, err)
		}
	}
}

func TestSecretNamesDoNotCollide(t *testing.T) {
	long, seen := strings.Repeat("a", 252), map[string]bool{}
	for _, tenant := range [][2]string{{"a-b", "c"}, {"a", "b-c"}, {"a", "b.c"}, {"b", "b-c"}, {"a", long + "1"}, {"a", long + "2"}} {
		name := Records{}.Secret(types.NamespacedName{Namespace: tenant[0], Name: tenant[1]}).Name
		if seen[name] || len(validation.IsDNS1123Subdomain(name)) > 0 {
			t.Errorf("%v gets the name %s", tenant, name)
		}
		seen[name] = true
	}
}
