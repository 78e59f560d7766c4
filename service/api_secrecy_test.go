//go:build apiserver

package service

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/telemetry/logging"
)

// startTalkativeOperator logs all that it can. The function that it returns stops it, and gives its log.
func startTalkativeOperator(t *testing.T) func() string {
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	logger, err := logging.New(output, true)
	must(t, err)
	ctx, cancel := context.WithCancel(log.IntoContext(t.Context(), logger))
	cluster, ended := rest.CopyConfig(adminConfig), make(chan error)
	cluster.Impersonate.UserName = operatorUser
	settings := parseSettings(t, "--leader-elect=false", "--default-store=false", "--listen=127.0.0.1:0", "--endpoint-host=127.0.0.1",
		"--cluster-domain=cluster.local")
	go func() { ended <- run(ctx, cluster, settings) }()
	stop := sync.OnceValue(func() string {
		cancel()
		must(t, <-ended)
		must(t, output.Close())
		text, err := os.ReadFile(output.Name())
		must(t, err)
		return string(text)
	})
	t.Cleanup(func() { stop() })
	return stop
}

var encoded = regexp.MustCompile(`[A-Za-z0-9+/]{40,}`)

// keyMaterial returns each line of each private key, and each encryption key, among files.
func keyMaterial(files map[string][]byte) (pieces []string) {
	for name, content := range files {
		if strings.HasSuffix(name, ".key") || name == key.EncryptionConfigFile {
			pieces = append(pieces, encoded.FindAllString(string(content), -1)...)
			pieces = append(pieces, base64.StdEncoding.EncodeToString(content), string(content))
		}
	}
	return pieces
}

func TestAPISecretsShowNowhere(t *testing.T) {
	p, bucket, own, other := newPlatform(t), newOpenBucket(t), newAuthority(t), newAuthority(t)
	stop := startTalkativeOperator(t)
	bucket.giveTo(t, p.namespace)
	pasted, wrongKey := rand.Text(), rand.Text()
	secrets := append(keyMaterial(p.keys), bucket.accessKey, bucket.secretKey, bucket.backupKey, pasted, wrongKey)
	secrets = append(append(secrets, keyMaterial(own)...), keyMaterial(other)...)

	// Each Secret is used once as it should be, and once in a way that makes an error.
	withCA := func(name string, cert, key []byte) *v1alpha1.TenantCluster {
		addSecret(t, p.namespace, name, map[string]string{"tls.crt": string(cert), "tls.key": string(key)})
		tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: name}}
		tenant.Spec.Version, tenant.Spec.Certificates.CASecretName = "v1.34.3", name
		must(t, admin.Create(t.Context(), tenant))
		return tenant
	}
	tenant := withCA("sound", own["ca.crt"], own["ca.key"])
	for _, bad := range []*v1alpha1.TenantCluster{
		withCA("swapped", own["ca.key"], own["ca.crt"]), withCA("mismatched", own["ca.crt"], other["ca.key"]), withCA("pasted", own["ca.crt"], []byte(pasted)),
	} {
		eventually(t, func() error { return shows(t, bad, v1alpha1.ConditionStalled, "True "+v1alpha1.ReasonInvalidCA) })
	}
	eventually(t, func() error { return awaitsPods(t, tenant) })
	p.put(t, tenant.Status.DataStore.Prefix+"/key")
	location := bucket.backUp(t, tenant).Status.Location

	addSecret(t, p.namespace, "wrong-key", map[string]string{"key": wrongKey})
	addSecret(t, p.namespace, "profile", map[string]string{"credentials": pasted})
	withWrongKey, withProfile := bucket.restoreOf("copy", location), bucket.restoreOf("copy", location)
	withWrongKey.Spec.Source.Destination.EncryptionSecretName, withProfile.Spec.Source.Destination.S3.CredentialsSecretName = "wrong-key", "profile"
	for want, restore := range map[string]*v1alpha1.TenantRestore{
		v1alpha1.ReasonWrongKey: withWrongKey, v1alpha1.ReasonSecretUnusable: withProfile, v1alpha1.ReasonAccessDenied: bucket.restoreOf("copy", "absent"),
	} {
		addTask(t, p.namespace, strings.ToLower(want), restore)
		eventually(t, func() error { return shows(t, restore, v1alpha1.ConditionReady, "False "+want) })
	}
	addTask(t, p.namespace, "clone", bucket.restoreOf("clone", location))
	clone := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: "clone"}}
	eventually(t, func() error { return reload(t, clone) })
	eventually(t, func() error { return awaitsPods(t, clone) })

	for _, secret := range []*corev1.Secret{keysOf(tenant), keysOf(clone), {ObjectMeta: key.PodSecret(tenant)}} {
		must(t, reload(t, secret))
		secrets = append(secrets, keyMaterial(secret.Data)...)
	}
	shown := map[string]string{"the log": stop()}
	for place, list := range map[string]client.ObjectList{
		"an event": &eventsv1.EventList{}, "a Deployment": &appsv1.DeploymentList{}, "a DataStore": &v1alpha1.DataStoreList{},
		"a tenant": &v1alpha1.TenantClusterList{}, "a backup": &v1alpha1.TenantBackupList{}, "a restore": &v1alpha1.TenantRestoreList{},
	} {
		must(t, admin.List(t.Context(), list))
		text, err := json.Marshal(list)
		must(t, err)
		shown[place] = string(text)
	}
	for place, text := range shown {
		if place != "a DataStore" && !strings.Contains(text, p.namespace) {
			t.Errorf("%s says nothing of the test's namespace, so it proves nothing", place)
		}
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s shows a secret after %q", place, text[max(at-200, 0):at])
			}
		}
	}
}
