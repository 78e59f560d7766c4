package members

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

const voting, joining = v1alpha1.MemberVoting, v1alpha1.MemberJoining

var seeder = podspec.Image{Reference: "berth:1", PullPolicy: "Always", PullSecrets: []string{"pull"}}

func TestWhoRunsAndHowTheyJoin(t *testing.T) {
	type result struct {
		Replicas int32
		Cluster  string
		JoinOnly bool
	}
	set := func(replicas int32, command ...string) client.Object {
		made := &appsv1.StatefulSet{ObjectMeta: dt.Owned("STORE"), Spec: appsv1.StatefulSetSpec{Replicas: &replicas}}
		made.Spec.Template.Spec.Containers = []corev1.Container{{Command: command}}
		return made
	}
	volume := func(ordinal string) client.Object {
		return &corev1.PersistentVolumeClaim{ObjectMeta: dt.Owned("data-STORE-" + ordinal)}
	}
	const one = "STORE-0=https://STORE-0.STORE-peers.berth.svc:2380"
	const two = one + ",STORE-1=https://STORE-1.STORE-peers.berth.svc:2380"
	const three = two + ",STORE-2=https://STORE-2.STORE-peers.berth.svc:2380"

	for name, c := range map[string]struct {
		objects []client.Object
		members []v1alpha1.StoreMember
		served  bool
		want    result
	}{
		"a new store is founded by all":            {want: result{3, three, false}},
		"a store that has served is only joined":   {members: dt.Members(voting, voting, voting), served: true, want: result{3, three, true}},
		"a store that grows runs what is recorded": {members: dt.Members(voting, joining), served: true, want: result{2, two, true}},
		"an edit before the first serve waits":     {objects: []client.Object{set(1)}, want: result{1, one, false}},
		"a lost status founds nothing again":       {objects: []client.Object{set(3, joinOnly)}, want: result{3, three, true}},
		"one old volume gets no two new founders":  {objects: []client.Object{volume("0")}, want: result{1, one, false}},
		"old volumes of three":                     {objects: []client.Object{set(0), volume("0"), volume("2")}, want: result{3, three, false}},
		"scaling by hand is undone":                {objects: []client.Object{set(3)}, members: dt.Members(voting), want: result{1, one, false}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, r := setUp(t, c.objects...)
			cc := dt.Pass(3)
			if cc.Object.Status.Members = c.members; c.served {
				cc.Object.Status.Version = "3.6.17"
			}
			testenv.Equal(t, "result", nil, cluster.Run(t, r.EnsureCreated, cc).Reported)
			spec := liveSet(t, cluster).Spec
			command := spec.Template.Spec.Containers[0].Command
			_, list, _ := strings.Cut(dt.Short(strings.Join(command, " ")), "--initial-cluster=")
			testenv.Equal(t, "result", c.want, result{*spec.Replicas, strings.Fields(list)[0], slices.Contains(command, joinOnly)})
			testenv.Equal(t, "result", appsv1.OnDeleteStatefulSetStrategyType, spec.UpdateStrategy.Type)
		})
	}
}

func TestSeeder(t *testing.T) {
	for name, c := range map[string]struct {
		seeder podspec.Image
		began  int64
		want   string
	}{
		"a new store begins at its creation": {seeder, 0, "berth:1 Always /berth seed-store --data-dir=/var/lib/etcd/data --revision=1893553445000000"},
		"what the store tells comes first":   {seeder, 500, "berth:1 Always /berth seed-store --data-dir=/var/lib/etcd/data --revision=500"},
		"a store that was never seeded":      {seeder, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			cc := dt.Pass(1)
			cc.Object.Status.InitialRevision = c.began
			pod := (&Resource{Config{Seeder: c.seeder}}).statefulSet(cc, true, true).Spec.Template.Spec
			var got string
			for _, container := range pod.InitContainers {
				got += container.Image + " " + string(container.ImagePullPolicy) + " " + strings.Join(container.Command, " ")
			}
			testenv.Equal(t, "result", c.want, got)
			testenv.Equal(t, "result", len(c.seeder.PullSecrets), len(pod.ImagePullSecrets))
		})
	}
}

func TestWhatRestartsMembers(t *testing.T) {
	type pass = controllercontext.Context
	stamp := func(edit func(*Config, *pass)) storekey.Stamp {
		config, cc := Config{Image: "etcd:1", Seeder: seeder}, dt.Pass(1)
		cc.Object.Status.Members = dt.Members(voting)
		edit(&config, cc)
		return storekey.StampOf((&Resource{config}).statefulSet(cc, cc.HasServed(), true).Spec.Template.Annotations)
	}
	type differs struct{ Run, Start, Keys bool }
	before := stamp(func(*Config, *pass) {})
	for name, c := range map[string]struct {
		edit func(*Config, *pass)
		want differs
	}{
		"a new Berth":     {func(c *Config, _ *pass) { c.Seeder = podspec.Image{Reference: "berth:2"} }, differs{Start: true}},
		"another seed":    {func(_ *Config, cc *pass) { cc.Object.Status.InitialRevision = 500 }, differs{Start: true}},
		"the first serve": {func(_ *Config, cc *pass) { cc.Object.Status.Version = "3.6.17" }, differs{Start: true}},
		"growth":          {func(_ *Config, cc *pass) { cc.Object.Status.Members = dt.Members(voting, joining) }, differs{Start: true}},
		"a new etcd":      {func(c *Config, _ *pass) { c.Image = "etcd:2" }, differs{Run: true, Start: true}},
		"a memory limit":  {func(_ *Config, cc *pass) { cc.Managed().MemoryLimit = new(resource.MustParse("8Gi")) }, differs{Run: true, Start: true}},
		"renewed CAs":     {func(_ *Config, cc *pass) { cc.TrustDigest = "new" }, differs{Run: true}},
		"replaced CAs":    {func(_ *Config, cc *pass) { cc.TrustDigest, cc.KeysDigest = "new", "new" }, differs{Run: true, Keys: true}},
	} {
		t.Run(name, func(t *testing.T) {
			after := stamp(c.edit)
			testenv.Equal(t, "result", c.want, differs{before.Run != after.Run, before.Start != after.Start, before.Keys != after.Keys})
		})
	}
}

// The digest was printed by 0.2.0. Another would restart the leader of every store on an upgrade.
func TestMembersOfTheLastReleaseRunOn(t *testing.T) {
	cc := dt.Pass(1)
	cc.TrustDigest = "trust"
	set := (&Resource{Config{Namespace: dt.Namespace, Image: "etcd:1", Seeder: seeder}}).statefulSet(cc, true, true)
	testenv.Equal(t, "result", "ssy7wxij2cbvth6aivwti4f2ml", storekey.StampOf(set.Spec.Template.Annotations).Run)
}

func TestTemplateCountsOnceItsControllerHasSeenIt(t *testing.T) {
	cluster, r := setUp(t)
	template := func() storekey.Stamp {
		cc := dt.Pass(1)
		cluster.Run(t, r.EnsureCreated, cc)
		return cc.Template
	}
	testenv.Equal(t, "result", storekey.Stamp{}, template())
	set := liveSet(t, cluster)
	set.Generation = 2
	testenv.Must(t, cluster.Objects.Client.Update(t.Context(), set))
	testenv.Equal(t, "result", storekey.Stamp{}, template())
	set.Status.ObservedGeneration = 2
	testenv.Must(t, cluster.Objects.Client.Status().Update(t.Context(), set))
	testenv.Equal(t, "result", storekey.StampOf(set.Spec.Template.Annotations), template())
}
