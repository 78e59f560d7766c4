package validation

import (
	"strings"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
)

// Berth 0.2.0 accepted each of these.
func TestFlagsThatBringTheirOwnTrust(t *testing.T) {
	for _, c := range []struct {
		component   int
		name, value string
	}{
		{apiServer, "service-account-key-file", "/etc/mine/key.pub"},
		{apiServer, "tls-sni-cert-key", "/etc/mine/a.crt,/etc/mine/a.key"},
		{apiServer, "token-auth-file", "/etc/mine/tokens"},
		{apiServer, "service-account-lookup", "false"},
		{apiServer, "kubelet-certificate-authority", ""},
		{apiServer, "requestheader-username-headers", "X-Anyone"},
		{apiServer, "requestheader-group-headers", "X-Anyone"},
		{apiServer, "requestheader-extra-headers-prefix", "X-"},
		{apiServer, "requestheader-uid-headers", "X-Anyone"},
		{apiServer, "peer-ca-file", "/etc/mine/ca.crt"},
		{apiServer, "emulated-version", "1.33"},
		{apiServer, "admission-control", "AlwaysAdmit"},
		{apiServer, "disable-admission-plugins", `LimitRanger,"CertificateSubjectRestriction"`},
		{controllerManager, "cluster-signing-kube-apiserver-client-key-file", "/etc/mine/a.key"},
		{controllerManager, "requestheader-client-ca-file", "/etc/mine/ca.crt"},
		{scheduler, "tls-sni-cert-key", "/etc/mine/a.crt,/etc/mine/a.key"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, spelling := range []string{c.name, "--" + c.name, strings.ReplaceAll(c.name, "-", "_"), " " + strings.ToUpper(c.name) + "\r\n"} {
				_, err := Accept(edited(arg(c.component, spelling, c.value)))
				checkRefusal(t, err, "extraArgs[0]", "Berth owns --"+c.name+"; ")
			}
			stored := edited(arg(c.component, c.name, c.value))
			component := Components(&stored.ControlPlane)[c.component]
			component.ExtraArgs = append(component.ExtraArgs, v1alpha1.Arg{Name: "v", Value: "2"})
			kept, err := AcceptStored(stored)
			testenv.Equal(t, "the error of a tenant that runs with it", nil, err)
			testenv.Equal(t, "its spec", stored, kept)
		})
	}
}

func TestHarmlessValuesOfGuardedFlags(t *testing.T) {
	same := func(name, value string) struct{ given, want edit } {
		return struct{ given, want edit }{arg(apiServer, name, value), arg(apiServer, name, value)}
	}
	spellings{
		"another plugin":     same("disable-admission-plugins", "DefaultStorageClass"),
		"the usual header":   same("requestheader-uid-headers", "X-Remote-Uid"),
		"a name with a stem": same("admission-control-config-file", "/etc/mine/admission.yaml"),
	}.run(t)
}

func TestAStoredSpecGetsNoFlagThatWasNeverAccepted(t *testing.T) {
	for _, name := range []string{"etcd-prefix", "requestheader-client-ca-file", "peer-a=b"} {
		if _, err := AcceptStored(edited(arg(apiServer, name, "/"))); err == nil {
			t.Errorf("--%s was accepted", name)
		}
	}
}
