package datastore

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/testenv"
)

// ready parses "Status Reason". An empty text gives no condition.
func ready(text string) []metav1.Condition {
	status, reason, ok := strings.Cut(text, " ")
	if !ok {
		return nil
	}
	return []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionStatus(status), Reason: reason, Message: "Why."}}
}

func TestSummarize(t *testing.T) {
	type conditions struct{ Ready, Degraded, Reconciling, Stalled string }
	const up, functional, idle, free = "True Available", "False Functional", "False Reconciled", "False NotStalled"
	for name, c := range map[string]struct {
		// checked is the Ready condition that health set, and problem the reason that members found.
		checked, problem, change string
		err                      error
		silent                   []string
		outdated                 string
		deleting, inUse          bool
		want                     conditions
	}{
		"a healthy store": {checked: up, want: conditions{up, functional, idle, free}},
		"a first start": {checked: "False Provisioning", problem: "Provisioning", err: chain.Waiting("Provisioning", "wait"),
			want: conditions{"False Provisioning", functional, "True Provisioning", free}},
		"one member of three is lost": {checked: up, problem: "UnavailablePods", want: conditions{up, "True UnavailablePods", "True UnavailablePods", free}},
		"a change of members is the work, and its missing pod the fault": {checked: up, problem: "UnavailablePods", change: "ReplacingMember",
			want: conditions{up, "True UnavailablePods", "True ReplacingMember", free}},
		"a member whose pod is ready does not answer": {checked: up, silent: []string{"b"}, want: conditions{up, "True MemberDown", idle, free}},
		"a leader on earlier settings":                {checked: up, outdated: "a", want: conditions{up, functional, "False RestartPending", free}},
		"the user must act": {checked: "False UnsuitableStore", err: chain.Invalid("UnsuitableStore", "no auth"),
			want: conditions{"False UnsuitableStore", functional, "False UnsuitableStore", "True UnsuitableStore"}},
		"a store that was not checked is Unknown": {err: chain.Transient("Down", "down"), want: conditions{"Unknown Down", "Unknown Down", "True Down", free}},
		"a deletion": {
			deleting: true, err: chain.Waiting("Terminating", "wait"), want: conditions{"False Terminating", "Unknown Terminating", "True Terminating", free},
		},
		"a deleted store stays Ready for its tenants": {checked: up, deleting: true, inUse: true, err: chain.Invalid("InUse", "tenants"),
			want: conditions{up, functional, "False InUse", "True InUse"}},
	} {
		t.Run(name, func(t *testing.T) {
			cc := dt.Pass(3)
			cc.Object.Status.Conditions, cc.Checked, cc.InUse = ready(c.checked), c.checked != "", c.inUse
			if cc.Checked {
				cc.Members.Wanted, cc.Members.Problem = 3, controlloop.Cause{Reason: c.problem, Message: "A problem."}
			} else {
				cc.Object.Status.Conditions = ready(up)
			}
			if c.deleting {
				cc.Object.DeletionTimestamp = &metav1.Time{Time: dt.Now}
			}
			if c.change != "" {
				cc.Change = controlloop.Cause{Reason: c.change, Message: "A change."}
			}
			cc.Silent, cc.Outdated = c.silent, c.outdated
			cc.Report(c.err)
			summarize(cc)

			of := func(conditionType string) string {
				condition := cc.Condition(conditionType)
				if condition.Message == "" {
					t.Errorf("%s has no message", conditionType)
				}
				return string(condition.Status) + " " + condition.Reason
			}
			testenv.Equal(t, "result", c.want, conditions{of("Ready"), of("Degraded"), of("Reconciling"), of("Stalled")})
			testenv.Equal(t, "result", 1, cc.Object.Status.ObservedGeneration)
		})
	}
}
