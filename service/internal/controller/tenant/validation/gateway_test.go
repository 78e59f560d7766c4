package validation

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/testenv"
)

func TestGateway(t *testing.T) {
	on, ranges := gatewayname.Gateway{Domain: "fleet.example"}, v1alpha1.Endpoint{SourceRanges: []string{"192.0.2.0/24"}}
	for _, c := range []struct {
		name     string
		endpoint v1alpha1.Endpoint
		gateway  gatewayname.Gateway
		keeps    bool
		says     string
	}{
		{endpoint: ranges, gateway: on, says: "<nil>"},
		{says: "spec.endpoint.type: this Berth has no gateway"},
		{name: "nodes.blue", gateway: on, says: "metadata.name: has a dot"},
		{endpoint: ranges, gateway: gatewayname.Gateway{Domain: on.Domain, HidesSources: true}, says: "does not see its clients' addresses"},
		{endpoint: v1alpha1.Endpoint{Host: "old.example"}, gateway: on, says: "have no effect on type Gateway"},
		{endpoint: v1alpha1.Endpoint{Host: "old.example"}, gateway: on, keeps: true, says: "<nil>"},
	} {
		c.endpoint.Type = v1alpha1.EndpointGateway
		testenv.Says(t, fmt.Sprint(Gateway(cmp.Or(c.name, "blue"), c.endpoint, c.gateway, c.keeps)), c.says)
	}
}

func TestSleep(t *testing.T) {
	for says, sleep := range map[string]v1alpha1.Sleep{
		"spec.sleep.after: only the gateway":            {After: &metav1.Duration{Duration: time.Hour}},
		`sleep "20:00" is not a usable cron expression`: {Schedule: &v1alpha1.SleepSchedule{Sleep: "20:00", Wake: "0 7 * * *"}},
		"it names no time of day":                       {Schedule: &v1alpha1.SleepSchedule{Sleep: "0 20 * * *", Wake: "@every 1h"}},
		"sleep and wake name the same times":            {Schedule: &v1alpha1.SleepSchedule{Sleep: "0 7 * * *", Wake: "0 7 * * *"}},
		`spec.sleep.schedule: timeZone "Berlin" is n`:   {Schedule: &v1alpha1.SleepSchedule{Sleep: "0 20 * * *", Wake: "0 7 * * *", TimeZone: "Berlin"}},
	} {
		var found problems
		acceptSleep(&v1alpha1.TenantClusterSpec{Sleep: sleep}, &found)
		testenv.Says(t, fmt.Sprint(found.err()), says)
	}
}
