package health

import (
	"testing"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/testenv"
)

func TestLostQuorum(t *testing.T) {
	alone, led := etcd.Report{Leaderless: true}, etcd.Report{}
	const twoDown = "Quorum is lost: 2 of 3 members are down: b, c. Pod c crashes."
	for name, c := range map[string]struct {
		readyPods int32
		reports   []etcd.Report
		silent    []string
		want      string
	}{
		"the survivor is not blamed":  {0, []etcd.Report{alone}, []string{"b", "c"}, twoDown},
		"before the pods are unready": {3, []etcd.Report{alone}, []string{"b", "c"}, twoDown},
		"all are down":                {0, nil, []string{"b", "c", "d"}, "Quorum is lost: 3 of 3 members are down: b, c, d. Pod c crashes."},
		"members that cannot talk": {
			0, []etcd.Report{alone, alone, alone}, nil, "Quorum is lost: the members run and have no leader; if that lasts, check the network between them.",
		},
		"one is down":                  {2, []etcd.Report{led, led}, []string{"c"}, ""},
		"a quorum that is just back":   {0, []etcd.Report{led, alone}, []string{"c"}, ""},
		"only the operator is cut off": {3, nil, []string{"a", "b", "c"}, ""},
		"the only member":              {0, nil, []string{"a"}, ""},
		"nobody was asked":             {},
	} {
		t.Run(name, func(t *testing.T) {
			cc := dt.Pass(3)
			cc.Members, cc.Reports, cc.Silent = controllercontext.Members{Wanted: 3, Ready: c.readyPods}, c.reports, c.silent
			cc.PodProblems = map[string]string{"a": "pod a is not ready", "c": "pod c crashes"}
			testenv.Equal(t, "result", c.want, lostQuorum(cc).Message)
		})
	}
}
