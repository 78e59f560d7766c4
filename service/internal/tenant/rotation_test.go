package tenant

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/pki"
	"berth.dev/berth/service/internal/tenant/key"
	tt "berth.dev/berth/service/internal/tenant/tenanttest"
)

func (s *simulation) accepts(roots []byte, pair pki.Pair) bool {
	presented, err := tls.X509KeyPair(pair.Cert, pair.Key)
	s.Must(err)
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: s.Now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
	options.Roots.AppendCertsFromPEM(roots)
	options.Intermediates.AppendCertsFromPEM(pair.Cert)
	_, err = presented.Leaf.Verify(options)
	return err == nil
}

// Pods of two stages serve side by side, and a node keeps the CA that it has until it is moved.
func TestNoStageOfACARotationLocksAnyoneOut(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Run(tt.Version)
	s.converge()
	files := pki.Bundle(s.secret(key.PodSecret(s.Tenant)))
	firstCA := files["ca.crt"]

	for number := int32(1); number <= 2; number++ {
		nodeTrusts, oldClient := files["ca.crt"], files.Pair(key.Scheduler)
		s.Tenant.Spec.Certificates.Rotation.CA = number
		s.Put(s.Tenant)
		for passes := 0; s.Tenant.Status.Certificates.Rotation.CA.Completed < number; passes++ {
			_, err := s.pass()
			s.Must(err)
			before := files
			files = s.secret(key.PodSecret(s.Tenant))
			stage := s.Tenant.Status.Certificates.Rotation.CA.Stage
			for what, holds := range map[string]bool{
				"old pods accept new clients":     s.accepts(before["ca.crt"], files.Pair(key.Scheduler)),
				"new pods accept old clients":     s.accepts(files["ca.crt"], before.Pair(key.Scheduler)),
				"new clients accept old pods":     s.accepts(files["ca.crt"], before.Pair(key.APIServer)),
				"the node accepts the server":     s.accepts(nodeTrusts, files.Pair(key.APIServer)),
				"the node accepts logs and exec":  s.accepts(nodeTrusts, files.Pair(key.KubeletClient)),
				"the oldest pod accepts a server": s.accepts(firstCA, files.Pair(key.APIServer)),
				"there is one signer":             bytes.Count(files[key.SignerFile], []byte("BEGIN")) == 1,
				"the rotation ends":               passes < 2*maxPasses,
			} {
				if !holds {
					t.Fatalf("in stage %q of rotation %d, it is not so that %s", stage, number, what)
				}
			}
			if passes == maxPasses {
				tt.Equal(t, "the stage before the node has moved", v1alpha1.StageMoving, stage)
				ring, err := s.Keyrings.Get(t.Context(), client.ObjectKeyFromObject(s.Tenant))
				s.Must(err)
				nodeTrusts, s.Tenants.Items[0].CA = files["ca.crt"], ring.Keys.Pair(key.CA).Fingerprint()
			}
		}
		_, more := pem.Decode(files["ca.crt"])
		tt.Equal(t, "CAs beyond the first", 0, len(more))
		tt.Equal(t, "a client of the old CA is accepted", false, s.accepts(files["ca.crt"], oldClient))
	}
	tt.Equal(t, "events", []string{"Normal Provisioned", "Normal WaitingForNodes", "Normal Rotated", "Normal WaitingForNodes", "Normal Rotated"}, s.events)
}
