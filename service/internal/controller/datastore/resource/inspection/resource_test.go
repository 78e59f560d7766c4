package inspection

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

func TestResource(t *testing.T) {
	store := &etcdtest.Store{}
	reports := []etcd.Report{
		{Endpoint: dt.URL(0, storekey.ClientPort), Size: 1}, {Endpoint: dt.URL(2, storekey.ClientPort), Size: 2}, {Endpoint: store.Access().Endpoints[0], Size: 3},
	}
	store.Care.Reports = reports
	r, err := New(Config{Stores: store, Namespace: dt.Namespace})
	testenv.Must(t, err)

	second := []string{storekey.Member(dt.Name, 1)}
	type pass = controllercontext.Context
	for name, c := range map[string]struct {
		members  int32
		deleting bool
		edit     func(*pass)
		want     []etcd.Report
		silent   []string
	}{
		"a member that is down is left out":    {members: 3, want: reports[:2], silent: second},
		"an external store's endpoints":        {want: reports[2:]},
		"a store that has not served":          {members: 3, edit: func(cc *pass) { cc.Object.Status.Version = "" }},
		"a store without a quorum":             {members: 3, edit: func(cc *pass) { cc.Members.Wanted = 3 }, want: reports[:2], silent: second},
		"a member that is joining":             {members: 3, edit: func(cc *pass) { cc.Object.Status.Members[1].State = v1alpha1.MemberJoining }, want: reports[:2]},
		"a deleted store":                      {members: 3, deleting: true},
		"a deleted store that is still in use": {members: 3, deleting: true, edit: func(cc *pass) { cc.InUse = true }, want: reports[:2], silent: second},
	} {
		t.Run(name, func(t *testing.T) {
			cc, ensure := dt.Pass(c.members), r.EnsureCreated
			cc.Object.Status.Version = etcdtest.Version
			cc.Object.Status.Members = dt.Members(v1alpha1.MemberVoting, v1alpha1.MemberVoting, v1alpha1.MemberJoining)[:c.members]
			if c.edit != nil {
				c.edit(cc)
			}
			if c.deleting {
				ensure = r.EnsureDeleted
			}
			testenv.Equal(t, "result", dt.Effects{}, dt.NewCluster(t).Run(t, ensure, cc))
			testenv.Equal(t, "result", c.want, cc.Reports)
			testenv.Equal(t, "result", c.silent, cc.Silent)
		})
	}
}
