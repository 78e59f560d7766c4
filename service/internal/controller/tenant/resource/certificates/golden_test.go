package certificates

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

func TestGoldenPodFiles(t *testing.T) {
	// Each key stands in for itself by name, so the golden file shows which keys the pods get.
	keys := pki.Bundle{}
	for name := range tt.NewWorld(t).Keyring().Data {
		keys[name] = []byte("<" + name + ">")
	}
	keys["encryption-1.key"] = []byte("<encryption-1.key, of 32 bytes.>")
	files, err := podFiles(&tenantrecord.Record{Keys: keys}, []byte("<the store's CA>"), "")
	if err != nil {
		t.Fatal(err)
	}
	text := map[string]string{}
	for name, content := range files {
		text[name] = string(content)
	}
	testenv.Golden(t, "files.yaml", text)
}

func TestKeyringOf020IsMigrated(t *testing.T) {
	w := tt.NewWorld(t)
	w.Addressed()
	w.Put(w.KeyringOf020())
	record, err := w.Records.Get(t.Context(), w.Context().Name())
	if err != nil || record == nil {
		t.Fatalf("the stored keyring no longer opens (%v); tenants have such keyrings, so its name and format must stay readable", err)
	}
	testenv.Equal(t, "record", tenantrecord.Description{
		Format: 1, Namespace: "team", Name: "demo", ID: tt.ID,
		Data: placement.Data{DataStore: "default", Prefix: "/" + tt.ID + "/1", Network: tt.Spec().Network},
	}, record.Description)
	migrated := w.Call(ensureCreated(w)).Record
	var changed []string
	for name, content := range record.Keys {
		// The simulated proxies have a new CA in each run.
		if !bytes.Equal(content, migrated.Keys[name]) && !strings.HasPrefix(name, key.StoreClient) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	testenv.Equal(t, "a key that is issued again would replace the tenant's pods", []string{"tunnel-agent.crt", "tunnel-agent.key"}, changed)
	testenv.Equal(t, "it has a client CA", true, migrated.Keyring().HasClientCA())
	testenv.Equal(t, "what signs kubeconfigs", v1alpha1.ClusterCAIssuing, migrated.Rotation.ClusterCAKubeconfigs)
}
