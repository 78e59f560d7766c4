package kubeconfig

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// issue has the tenant certify a key that never leaves this machine. The time is the certificate's
// own end, since a signer may grant less than was asked for.
func (c *command) issue(ctx context.Context, admin *inside.Client) (inside.Access, time.Time, error) {
	access := inside.Access{Server: admin.Access.Server, Authority: admin.Access.Authority}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return access, time.Time{}, err
	}
	if access.Key, err = keyutil.MarshalPrivateKeyToPEM(key); err != nil {
		return access, time.Time{}, err
	}
	request, err := cert.MakeCSR(key, &pkix.Name{CommonName: c.identity.user, Organization: c.identity.groups}, nil, nil)
	if err != nil {
		return access, time.Time{}, err
	}
	if access.Certificate, err = c.sign(ctx, admin, request); err != nil {
		return access, time.Time{}, err
	}
	pair, err := tls.X509KeyPair(access.Certificate, access.Key)
	if err != nil {
		return access, time.Time{}, errors.New("the tenant's answer is not a certificate for the new key")
	}
	return access, pair.Leaf.NotAfter, nil
}

func (c *command) sign(ctx context.Context, admin *inside.Client, request []byte) ([]byte, error) {
	csr := &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{Name: "berth-user-" + strings.ToLower(rand.Text())},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request:           request,
			SignerName:        certificatesv1.KubeAPIServerClientSignerName,
			ExpirationSeconds: new(int32(c.identity.ttl / time.Second)),
			Usages:            []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageClientAuth},
		},
	}
	name, requests := csr.Name, admin.CertificatesV1().CertificateSigningRequests()
	csr, err := requests.Create(ctx, csr, metav1.CreateOptions{})
	if err != nil {
		return nil, admin.Explain(err)
	}
	defer func() {
		if err := admin.Discard(ctx, requests.Delete, name); err != nil {
			fmt.Fprintf(c.streams.ErrOut, "Warning: CertificateSigningRequest %s stays until Kubernetes clears it: %s\n", name, terminal.Line(err.Error()))
		}
	}()

	csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
		Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "BerthKubeconfig", Message: "Approved by berth kubeconfig.",
	})
	if _, err := requests.UpdateApproval(ctx, name, csr, metav1.UpdateOptions{}); err != nil {
		return nil, admin.Explain(err)
	}
	csr, err = inside.Await(ctx, admin, requests.Get, name, "the certificate", inside.ElectionTimeout, func(now *certificatesv1.CertificateSigningRequest) bool {
		return len(now.Status.Certificate) > 0 || rejection(now) != nil
	})
	if err != nil {
		return nil, err
	}
	return csr.Status.Certificate, rejection(csr)
}

func rejection(csr *certificatesv1.CertificateSigningRequest) error {
	for _, condition := range csr.Status.Conditions {
		if condition.Type == certificatesv1.CertificateDenied || condition.Type == certificatesv1.CertificateFailed {
			return fmt.Errorf("the tenant marked the request %s: %s", condition.Type, terminal.Line(condition.Message))
		}
	}
	return nil
}
