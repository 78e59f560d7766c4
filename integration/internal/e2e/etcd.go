package e2e

import (
	"crypto"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// StartEtcd runs an etcd on [TestAddress] with mutual TLS and auth off, and returns the credentials that Berth needs for it.
func StartEtcd(t testing.TB, endpoint string) map[string][]byte {
	t.Helper()
	serverCert, serverKey, err := cert.GenerateSelfSignedCertKey(TestAddress, nil, nil)
	Must(t, err)
	caKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	Must(t, err)
	signer, err := keyutil.ParsePrivateKeyPEM(caKey)
	Must(t, err)
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "clients"}, signer.(crypto.Signer))
	Must(t, err)
	caCert, err := cert.EncodeCertificates(ca)
	Must(t, err)

	dir := t.TempDir()
	args := []string{"--data-dir", filepath.Join(dir, "data"), "--listen-client-urls", endpoint, "--advertise-client-urls", endpoint,
		"--client-cert-auth", "--enable-grpc-gateway=false"}
	for flag, content := range map[string][]byte{"cert-file": serverCert, "key-file": serverKey, "trusted-ca-file": caCert} {
		Must(t, os.WriteFile(filepath.Join(dir, flag), content, 0o600))
		args = append(args, "--"+flag, filepath.Join(dir, flag))
	}
	etcd := exec.CommandContext(t.Context(), Sandbox.Tool("etcd"), args...)
	Must(t, etcd.Start())
	t.Cleanup(func() { _ = etcd.Wait() })
	return map[string][]byte{"ca.crt": caCert, "ca.key": caKey, "server-ca.crt": serverCert}
}

// EnableAuth makes an etcd from [StartEtcd] fit for tenants, and returns its root's client.
func EnableAuth(t testing.TB, endpoint string, credentials map[string][]byte) Etcd {
	t.Helper()
	root := Dial(t, endpoint, credentials["server-ca.crt"], Sign(t, credentials["ca.crt"], credentials["ca.key"], "root"))
	_, addErr := root.UserAddWithOptions(t.Context(), "root", "", &clientv3.UserAddOptions{NoPassword: true})
	_, grantErr := root.UserGrantRole(t.Context(), "root", "root")
	_, enableErr := root.AuthEnable(t.Context())
	Must(t, errors.Join(addErr, grantErr, enableErr))
	return root
}
