package serverpods

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

// The kubelet expands $(NAME) in a command, and reads $$ as one dollar sign.
func TestExtraArgsStayText(t *testing.T) {
	for value, want := range map[string]string{
		"$(POD_IP)":    "--x=$$(POD_IP)",
		"$$(POD_IP)":   "--x=$$$$(POD_IP)",
		"a b; `c` 'd'": "--x=a b; `c` 'd'",
		"a\n--y=b":     "--x=a\n--y=b",
		"":             "--x=",
	} {
		w := tt.NewWorld(t)
		w.Addressed()
		own := len(rendering.deployment(w.Context()).Spec.Template.Spec.Containers[0].Command)
		w.Tenant.Spec.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "x", Value: value}}
		testenv.Equal(t, "arguments after Berth's own", []string{want}, rendering.deployment(w.Context()).Spec.Template.Spec.Containers[0].Command[own:])
	}
}

func TestGCPercentReachesOnlyItsProgram(t *testing.T) {
	w := tt.NewWorld(t)
	w.Addressed()
	w.Tenant.Spec.ControlPlane.ControllerManager.GCPercent = 200
	got := map[string]string{}
	for _, container := range rendering.deployment(w.Context()).Spec.Template.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == "GOGC" {
				got[container.Name] = variable.Value
			}
		}
	}
	testenv.Equal(t, "GOGC", map[string]string{"kube-controller-manager": "200"}, got)
}

func TestNodeMaskFlag(t *testing.T) {
	for cidr, want := range map[string]string{
		"10.244.0.0/16": "",
		"10.244.0.0/24": "",
		"10.244.0.0/26": "--node-cidr-mask-size-ipv4=26",
		"fd00::/32":     "--node-cidr-mask-size-ipv6=48",
		"fd00::/48":     "",
		"fd00::/56":     "",
		"fd00::/64":     "--node-cidr-mask-size-ipv6=80",
		"fd00::/112":    "--node-cidr-mask-size-ipv6=120",
		"fd00::/124":    "--node-cidr-mask-size-ipv6=124",
	} {
		testenv.Equal(t, cidr, want, strings.Join(nodeMaskFlag(netip.MustParsePrefix(cidr)), " "))
	}
}

// kube-controller-manager exits if a node's range does not fit the pod range.
func TestNodeMaskFitsEveryAcceptedRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		address, family, size := netip.IPv4Unspecified(), "ipv4", 24
		if rapid.Bool().Draw(t, "IPv6") {
			address, family, size = netip.IPv6Unspecified(), "ipv6", 64
		}
		bits := rapid.IntRange(0, address.BitLen()-4).Draw(t, "bits")
		for _, flag := range nodeMaskFlag(netip.PrefixFrom(address, bits)) {
			var err error
			if size, err = strconv.Atoi(strings.TrimPrefix(flag, "--node-cidr-mask-size-"+family+"=")); err != nil {
				t.Fatalf("%s is not the flag of %s", flag, family)
			}
		}
		if size < bits || size > address.BitLen()-4 || address.Is6() && size-bits > 16 {
			t.Fatalf("nodes of an %s /%d get a /%d", family, bits, size)
		}
	})
}

// A flag that Berth sets is either refused in extraArgs, or is known to be the user's to change.
func TestUsersCannotOverrideTheFlagsThatBerthRestsOn(t *testing.T) {
	theirs := []string{
		"allocate-node-cidrs", "allow-privileged", "audit-log-path", "config", "controllers", "enable-admission-plugins", "kube-api-burst",
		"kubelet-preferred-address-types", "leader-elect-lease-duration", "leader-elect-renew-deadline", "leader-elect-retry-period",
		"node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6", "profiling", "service-account-issuer", "service-account-jwks-uri",
		"shutdown-watch-termination-grace-period",
	}
	w := tt.NewWorld(t)
	w.Tenant.Spec = tt.FullSpec()
	w.Addressed()
	cc := w.Context()
	for i, flags := range [][]string{append(apiServerFlags(cc, ""), accessFlags(cc, apiServerConfig(cc))...), controllerManagerFlags(cc), schedulerFlags()} {
		for _, flag := range flags {
			name, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
			spec := tt.FullSpec()
			validation.Components(&spec.ControlPlane)[i].ExtraArgs = []v1alpha1.Arg{{Name: name, Value: "x"}}
			_, err := validation.Accept(&spec)
			testenv.Equal(t, "--"+name+" is accepted", slices.Contains(theirs, name), err == nil)
		}
	}
}
