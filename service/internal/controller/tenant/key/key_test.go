package key_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestAnyNameGivesValidObjectNamesOfItsOwn(t *testing.T) {
	long := strings.Repeat("a", 252)
	owners := map[string]string{}
	for _, name := range []string{"a", "7", "1st", "a.b", "a-b", "1.2.3", long + "b", long + "c", strings.Repeat("a.", 126) + "a", long[:29] + "--b"} {
		tenant := tt.Tenant("team", name)
		tenant.Status.ID = key.NewID(tenant)
		for _, object := range []string{key.Object(tenant).Name, key.PodSecret(tenant).Name, key.KubeconfigSecret(tenant).Name} {
			// A Service's name has the strictest rule.
			testenv.Equal(t, "faults of "+object, nil, validation.IsDNS1035Label(object))
			if other, taken := owners[object]; taken {
				t.Errorf("%s and %s share %s", name, other, object)
			}
			owners[object] = name
		}
	}
}

func TestServiceAddresses(t *testing.T) {
	for cidr, want := range map[string][]string{
		"10.96.0.0/12":  {"10.96.0.1", "10.96.0.10"},
		"10.0.0.240/28": {"10.0.0.241", "10.0.0.250"},
		"fd00:20::/108": {"fd00:20::1", "fd00:20::a"},
		"fd00::ff0/124": {"fd00::ff1", "fd00::ffa"},
	} {
		testenv.Equal(t, cidr, want, []string{key.APIServiceIP(cidr), key.DNSServiceIP(v1alpha1.Network{ServiceCIDRs: []string{cidr}})})
	}
}

// A second change of the set would restart the pods a second time.
func TestHostsStayTheSameWhenAMoveCompletes(t *testing.T) {
	tenant := tt.Tenant("team", "demo")
	tenant.Status.Endpoint.Host = "old"
	testenv.Equal(t, "during the move", []string{"new", "old"}, key.Hosts(tenant, "new"))
	tenant.Status.Endpoint = v1alpha1.EndpointStatus{Host: "new", PreviousHosts: []string{"old"}}
	testenv.Equal(t, "after the move", []string{"new", "old"}, key.Hosts(tenant, "new"))
}
