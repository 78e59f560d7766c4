package tenant

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/testenv"
)

func (s *simulation) accepts(roots []byte, pair pki.Pair) bool {
	presented, err := tls.X509KeyPair(pair.Cert, pair.Key)
	s.Must(err)
	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: s.Now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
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
				testenv.Equal(t, "the stage before the node has moved", v1alpha1.StageMoving, stage)
				record, err := s.Records.Get(t.Context(), client.ObjectKeyFromObject(s.Tenant))
				s.Must(err)
				nodeTrusts, s.Tenants.Items[0].CA = record.Keyring().NodeCAs(), record.Keys.Pair(key.CA).Fingerprint()
				testenv.Equal(t, "a node that has moved accepts a client of the old CA", false, s.accepts(nodeTrusts, oldClient))
			}
		}
		_, more := pem.Decode(files["ca.crt"])
		testenv.Equal(t, "CAs beyond the first", 0, len(more))
		testenv.Equal(t, "a client of the old CA is accepted", false, s.accepts(files["ca.crt"], oldClient))
	}
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal WaitingForNodes", "Normal Rotated", "Normal WaitingForNodes", "Normal Rotated"}, s.events)
}

func (s *simulation) files() pki.Bundle { return s.secret(key.PodSecret(s.Tenant)) }

func (s *simulation) admin() pki.Pair {
	config, err := clientcmd.RESTConfigFromKubeConfig(s.secret(key.KubeconfigSecret(s.Tenant))["value"])
	s.Must(err)
	return pki.Pair{Cert: config.CertData, Key: config.KeyData}
}

// apiServerFlag returns the value of a flag in the Deployment, or "".
func (s *simulation) apiServerFlag(name string) (value string) {
	deployment := s.Deployment()
	s.Find(deployment)
	for _, flag := range deployment.Spec.Template.Spec.Containers[0].Command {
		if rest, found := strings.CutPrefix(flag, "--"+name+"="); found {
			value = rest
		}
	}
	return value
}

// admits reports whether an API server that started now would accept a client.
func (s *simulation) admits(pair pki.Pair) bool {
	return s.accepts(s.files()[path.Base(s.apiServerFlag("client-ca-file"))], pair)
}

// moveNode plays rotate-node, on a tenant whose nodes are to move.
func (s *simulation) moveNode() {
	signer := pki.Bundle(s.keys()).Pair(key.CA).Fingerprint()
	s.Tenants.Items[0].CA, s.Tenants.Items[0].Serving.CA = signer, signer
	s.converge()
}

func TestRotatingAllLeavesNoKeyOfBefore(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Run(tt.Version)
	s.Tenants.Kubelets.AgentsKnown = true
	s.converge()
	leaked, files := s.keys(), s.files()

	s.Tenant.Spec.Certificates.ServiceAccountOverlap = &metav1.Duration{}
	s.Tenant.Spec.Certificates.Rotation = v1alpha1.Rotation{CA: 1, ServiceAccount: 1, Encryption: 1, FrontProxy: 1, Tunnel: 1, StoreUser: 1}
	s.Put(s.Tenant)
	for range maxPasses {
		_, err := s.pass()
		s.Must(err)
		before := files
		files = s.files()
		for ca, leaf := range map[string]string{key.FrontProxyCA: key.FrontProxyClient, key.TunnelCA: key.TunnelClient} {
			testenv.Equal(t, "old and new pods accept each other's "+leaf, true,
				s.accepts(before[ca+".crt"], files.Pair(leaf)) && s.accepts(files[ca+".crt"], before.Pair(leaf)))
		}
		testenv.Equal(t, "old pods accept the kubeconfig", true, s.accepts(before[key.ClientCAsFile], s.admin()))
	}
	s.moveNode()
	testenv.Equal(t, "reason", v1alpha1.ReasonRotated, s.reason(v1alpha1.ConditionRotating))
	testenv.Equal(t, "users in the store", []int32{1}, s.Store.Terms.Users)

	kept := slices.Collect(maps.Values(s.keys()))
	for _, secret := range []metav1.ObjectMeta{key.PodSecret(s.Tenant), key.Tunnel(s.Tenant)} {
		kept = slices.AppendSeq(kept, maps.Values(s.secret(secret)))
	}
	for name, content := range leaked {
		testenv.Equal(t, name+" is still in use", false, bytes.Contains(bytes.Join(kept, nil), content))
	}
}

func TestAgentsCarryTheDigestThatARotationWaitsFor(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Run(tt.Version)
	s.converge()
	s.Tenants.Kubelets.AgentsKnown, s.Tenant.Spec.Certificates.Rotation.Tunnel = true, 1
	var stages []v1alpha1.RotationStage
	for range 4 {
		for _, object := range s.Tenants.Sets["addons"].Objects {
			if object.GetKind() == "DaemonSet" && object.GetName() == key.Agent {
				template, _, _ := unstructured.NestedString(object.Object, "spec", "template", "metadata", "annotations", key.TemplateAnnotation)
				s.Tenants.Kubelets.AgentTemplates = []string{template}
			}
		}
		s.converge()
		stages = append(stages, s.Tenant.Status.Certificates.Rotation.Tunnel.Stage)
	}
	testenv.Equal(t, "stages that wait for new agents", []v1alpha1.RotationStage{v1alpha1.StageTrusting, v1alpha1.StageDropping, "", ""}, stages)
}

func TestRevocation(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Run(tt.Version)
	s.converge()
	old, before, session, inside := s.admin(), s.files(), maps.Clone(s.Tenants.Sessions), maps.Clone(s.Tenants.Sets)

	s.lagging, s.Tenant.Spec.Certificates.Rotation.Kubeconfigs = true, 1
	testenv.Equal(t, "pods whose kubelet is prompted", []string{"Pod demo-ID-0"}, objects("patch", s.converge()))
	testenv.Equal(t, "the old kubeconfig is accepted", false, s.admits(old))
	testenv.Equal(t, "old and new pods accept the new one", true, s.admits(s.admin()) && s.accepts(before[key.ClientCAsFile], s.admin()))
	testenv.Equal(t, "the reason while an old pod is left", v1alpha1.ReasonRotating, s.reason(v1alpha1.ConditionRotating))

	s.lagging = false
	s.converge()
	testenv.Equal(t, "reason", v1alpha1.ReasonRotated, s.reason(v1alpha1.ConditionRotating))
	testenv.Equal(t, "the operator's session", session, s.Tenants.Sessions)
	testenv.Equal(t, "what nodes read and run is unchanged", true, reflect.DeepEqual(inside, s.Tenants.Sets))

	old, s.Tenant.Spec.Certificates.Rotation.Kubeconfigs = s.admin(), 2
	s.Tenant.Spec.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "etcd-servers", Value: "elsewhere"}}
	s.converge()
	testenv.Equal(t, "the spec's fault", v1alpha1.ReasonValidationFailed, s.reason(v1alpha1.ConditionStalled))
	testenv.Equal(t, "revocations beside that fault", 2, s.Tenant.Status.Certificates.Rotation.Kubeconfigs.Completed)
	testenv.Equal(t, "the old kubeconfig is accepted beside it", false, s.admits(old))
	s.Tenant.Spec.ControlPlane.APIServer.ExtraArgs = nil

	old, s.Tenant.Spec.Hibernated, s.Tenant.Spec.Certificates.Rotation.Kubeconfigs = s.admin(), true, 3
	s.converge()
	testenv.Equal(t, "revocations of a hibernated tenant", 3, s.Tenant.Status.Certificates.Rotation.Kubeconfigs.Completed)
	testenv.Equal(t, "its old kubeconfig is accepted", false, s.admits(old))
}
