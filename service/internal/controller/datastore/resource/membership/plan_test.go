package membership

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 2000) }

var current = storekey.Stamp{Run: "run", Start: "start", Keys: "keys"}

func healthyView(count int) view {
	v := view{Now: dt.Now, Wanted: count, Template: current, Listed: true}
	for range count {
		v.Members = append(v.Members, member{
			StoreMember: v1alpha1.StoreMember{State: v1alpha1.MemberVoting, ClaimUID: "claim"},
			Seat:        voter, Answers: true,
			Pod:   pod{UID: "pod", Stamp: current, Ready: true, Scheduled: true, Since: dt.Now.Add(-time.Hour)},
			Claim: claim{UID: "claim", Bound: true},
		})
	}
	return v
}

// traits are the ways in which a member can differ from a healthy one.
var traits = map[string]func(*member){
	"healthy":       func(*member) {},
	"down":          func(m *member) { m.Answers, m.Pod.Ready = false, false },
	"unready":       func(m *member) { m.Pod.Ready = false },
	"silent":        func(m *member) { m.Answers = false },
	"crashing":      func(m *member) { m.Answers, m.Pod.Ready, m.Pod.Faulty = false, false, true },
	"pulling":       func(m *member) { m.Answers, m.Pod.Ready, m.Pod.Faulty, m.Pod.Pulling = false, false, true, true },
	"unschedulable": func(m *member) { m.Answers, m.Pod.Ready, m.Pod.Faulty, m.Pod.Scheduled = false, false, true, false },
	"nodeSilent":    func(m *member) { m.Pod.Ready, m.Pod.Faulty, m.Pod.ContainersReady = false, true, true },
	"recently":      func(m *member) { m.Pod.Since = dt.Now.Add(time.Second - maxDowntime) },
	"terminating":   func(m *member) { m.Pod.Terminating = true },
	"podless":       func(m *member) { m.Answers, m.Pod = false, pod{} },
	"diverged":      func(m *member) { m.Answers, m.Diverged = false, true },
	"outdated":      func(m *member) { m.Pod.Stamp.Run = "old" },
	"untuned":       func(m *member) { m.Pod.Stamp.Tuning = "old" },
	"leader":        func(m *member) { m.Leader = true },
	"oldStart":      func(m *member) { m.Pod.Stamp.Start = "old" },
	"oldKeys":       func(m *member) { m.Pod.Stamp.Run, m.Pod.Stamp.Keys = "old", "old" },
	"unstamped":     func(m *member) { m.Pod.Stamp = storekey.Stamp{} },
	"newClaim":      func(m *member) { m.Claim.UID = "new" },
	"noClaim":       func(m *member) { m.Claim = claim{} },
	"claimEnding":   func(m *member) { m.Claim.Terminating = true },
	"claimLost":     func(m *member) { m.Claim.Bound, m.Claim.Lost = false, true },
	"claimPending":  func(m *member) { m.Claim.Bound = false },
	"neverSeen":     func(m *member) { m.ClaimUID = "" },
	"absent":        func(m *member) { m.Seat = absent },
	"learner":       func(m *member) { m.Seat, m.Pod.Ready = learner, false },
	"Joining":       func(m *member) { m.State, m.ClaimUID = v1alpha1.MemberJoining, "" },
	"Leaving":       func(m *member) { m.State = v1alpha1.MemberLeaving },
	"Rejoining":     func(m *member) { m.State = v1alpha1.MemberRejoining },
}

// viewOf parses members that commas part, each a list of traits.
func viewOf(text string) view {
	members := strings.Split(text, ",")
	v := healthyView(len(members))
	for i, words := range members {
		for trait := range strings.FieldsSeq(words) {
			traits[trait](&v.Members[i])
		}
	}
	return v
}

func (s step) String() string {
	if s.Action == wait {
		return "wait"
	}
	return strings.Join(strings.Fields(fmt.Sprint(s.Action, " ", s.Members, " ", s.State, " ", s.Why)), " ")
}

func TestPlan(t *testing.T) {
	grow := func(v *view) { v.Wanted = 3 }
	const deleted, late = " Leaving its volume claim was deleted", " Leaving it has been down for 10 minutes"
	for name, c := range map[string]struct {
		members string
		edit    func(*view)
		want    string
	}{
		"a healthy store": {"healthy, healthy, healthy", nil, "wait"},

		"growth adds a learner":              {"healthy", grow, "add [1]"},
		"and then records it":                {"healthy", func(v *view) { v.Wanted, v.Next = 3, learner }, "record [1] Joining"},
		"a learner that has no data yet":     {"healthy, Joining learner silent", grow, "wait"},
		"a learner that answers":             {"healthy, Joining learner", grow, "promote [1]"},
		"a voter whose pod is not yet ready": {"healthy, Joining unready", grow, "wait"},
		"a member that has joined":           {"healthy, Joining", grow, "record [1] Voting"},
		"the third comes before a rollout":   {"outdated, healthy", grow, "add [2]"},
		"no growth beside a sick member":     {"healthy, down", grow, "wait"},
		"a learner after a lost status":      {"healthy, learner", grow, "record [1] Joining"},
		"a learner that keeps crashing":      {"healthy, Joining learner crashing", grow, "record [1]" + late},
		"a learner that began elsewhere":     {"healthy, Joining learner diverged", grow, "record [1] Leaving its revisions are not the store's"},

		"a claim that was replaced":            {"healthy, newClaim crashing recently, healthy", nil, "record [1]" + deleted},
		"a claim that is gone":                 {"noClaim podless, healthy, healthy", nil, "record [0]" + deleted},
		"claims that are being deleted":        {"claimEnding, claimEnding, claimEnding", nil, "record [0]" + deleted},
		"a volume that is gone":                {"healthy, healthy, claimLost", nil, "record [2] Leaving its volume is gone"},
		"a member removed by hand":             {"absent down, healthy, healthy", nil, "record [0] Leaving etcd no longer lists it"},
		"a member that is down for long":       {"down, healthy, healthy", nil, "record [0]" + late},
		"a pod that a dead node holds":         {"down terminating outdated, outdated, outdated", nil, "record [0]" + late},
		"a volume whose node is gone":          {"unschedulable, outdated, outdated", nil, "record [0]" + late},
		"a member that is down for a while":    {"crashing recently, healthy, healthy", nil, "wait"},
		"the last to return from an outage":    {"crashing, healthy, recently", nil, "wait"},
		"a member that lacks its image":        {"pulling, healthy, healthy", nil, "wait"},
		"a member on an untried template":      {"outdated, outdated, crashing", nil, "wait"},
		"a member that never had a volume":     {"healthy, healthy, neverSeen claimPending unschedulable", nil, "wait"},
		"a pod that cannot be made":            {"podless, healthy, healthy", nil, "wait"},
		"a loss beside a sick member":          {"claimLost, silent, healthy", nil, "wait"},
		"the only member is never given up":    {"claimEnding", nil, "wait"},
		"nor is one of two":                    {"healthy, claimEnding", nil, "wait"},
		"nothing changes without a leader":     {"claimLost, healthy, healthy", func(v *view) { v.Listed = false }, "wait"},
		"nor beside someone else's member":     {"claimLost, healthy, healthy", func(v *view) { v.Strangers = true }, "wait"},
		"a lost member is removed":             {"Leaving down, healthy, healthy", nil, "remove [0]"},
		"but not beside a sick one":            {"Leaving down, silent, healthy", nil, "wait"},
		"and stays if the store needs it":      {"Leaving, down, healthy", nil, "record [0] Voting"},
		"once removed, it rejoins":             {"Leaving absent down, healthy, healthy", nil, "record [0] Rejoining"},
		"its claim is discarded":               {"Rejoining absent down, healthy, healthy", nil, "discard [0]"},
		"but kept while another is sick":       {"Rejoining absent down, silent, healthy", nil, "wait"},
		"it is not added while the claim ends": {"Rejoining absent podless claimEnding, healthy, healthy", nil, "wait"},
		"it is added with a new claim":         {"Rejoining absent down newClaim, healthy, healthy", nil, "add [0]"},

		"a rollout starts with the last":      {"outdated, outdated, outdated", nil, "restart [2]"},
		"and waits for it to stop":            {"outdated, outdated, outdated terminating", nil, "wait"},
		"and to be ready":                     {"outdated, outdated, down recently", nil, "wait"},
		"and goes on":                         {"outdated, outdated, healthy", nil, "restart [1]"},
		"the only member restarts too":        {"outdated", nil, "restart [0]"},
		"pods of an older Berth go in turn":   {"unstamped, unstamped, unstamped", nil, "restart [2]"},
		"a template that is not in force":     {"outdated, outdated, outdated", func(v *view) { v.Template = storekey.Stamp{} }, "wait"},
		"a bad image is taken back":           {"healthy, healthy, outdated pulling", nil, "restart [2]"},
		"a bad first image is taken back":     {"outdated pulling, outdated pulling, down", func(v *view) { v.Listed = false }, "restart [0 1]"},
		"a bad image does not spread":         {"outdated down, outdated down, pulling", func(v *view) { v.Listed = false }, "wait"},
		"new tuning restarts followers":       {"untuned, untuned, untuned leader", nil, "restart [1]"},
		"but not the leader":                  {"healthy, healthy, untuned leader", nil, "wait"},
		"nor the only member":                 {"untuned", nil, "wait"},
		"until that is down anyway":           {"untuned crashing", nil, "restart [0]"},
		"a new image restarts the leader too": {"healthy, healthy, outdated leader", nil, "restart [2]"},
		"tuning that fails costs no volume":   {"untuned leader, untuned, crashing", nil, "wait"},
		"a new Berth restarts nothing":        {"oldStart, oldStart, oldStart down recently", nil, "wait"},
		"not even when all nodes seem lost":   {"oldStart nodeSilent recently, oldStart nodeSilent recently, oldStart nodeSilent recently", nil, "wait"},
		"nor does a rollout go on then":       {"outdated nodeSilent recently, outdated nodeSilent recently, outdated nodeSilent recently", nil, "wait"},
		"but for a pod that fails without it": {"oldStart, oldStart, oldStart pulling", nil, "restart [2]"},
		"new keys restart all at once":        {"oldKeys, oldKeys, oldKeys", func(v *view) { v.Listed = false }, "restart [0 1 2]"},
	} {
		t.Run(name, func(t *testing.T) {
			v := viewOf(c.members)
			if c.edit != nil {
				c.edit(&v)
			}
			testenv.Equal(t, "result", c.want, plan(v).String())
		})
	}
}
