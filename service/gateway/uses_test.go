package gateway

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
)

func TestUnreported(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ago := func(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }
	sleeping := func(since time.Time) v1alpha1.SleepStatus {
		return v1alpha1.SleepStatus{Since: &metav1.Time{Time: since}}
	}
	for name, c := range map[string]struct {
		use   use
		route route
		used  time.Time
		due   bool
	}{
		"the first use":                 {use: use{open: 1}, used: now, due: true},
		"soon after the last report":    {use: use{open: 1}, route: route{lastUsed: ago(5)}, used: now},
		"soon after one of its own":     {use: use{open: 1, reported: ago(5)}, used: now},
		"a connection that stays":       {use: use{open: 1}, route: route{lastUsed: ago(60)}, used: now, due: true},
		"the end of the last":           {use: use{ended: ago(50)}, route: route{lastUsed: ago(60)}, used: ago(50), due: true},
		"nothing new":                   {use: use{ended: ago(60)}, route: route{lastUsed: ago(60)}},
		"a use from before the sleep":   {use: use{ended: ago(50)}, route: route{lastUsed: ago(60), sleep: sleeping(ago(40))}},
		"a wake":                        {use: use{open: 1}, route: route{lastUsed: ago(5), sleep: sleeping(ago(2))}, used: now, due: true},
		"a wake that has been asked":    {use: use{open: 1}, route: route{lastUsed: ago(1), sleep: sleeping(ago(2))}, used: now},
		"the operator's clock is ahead": {use: use{open: 1}, route: route{sleep: sleeping(ago(-30))}, used: ago(-31), due: true},
	} {
		c.route.reportEvery = time.Minute
		used, due := c.use.unreported(&c.route, now)
		testenv.Equal(t, name, []any{c.used, c.due}, []any{used, due})
	}
}

func TestAnOpenConnectionAlwaysWakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		moment := func(name string) time.Time { return time.Unix(1e9+rapid.Int64Range(0, 20).Draw(t, name), 0) }
		since := moment("since")
		r := &route{reportEvery: time.Minute, lastUsed: moment("last used"), sleep: v1alpha1.SleepStatus{Since: &metav1.Time{Time: since}}}
		used, due := use{open: 1}.unreported(r, moment("now"))
		testenv.Equal(t, "woken", true, r.lastUsed.After(since) || due && used.After(since))
	})
}
