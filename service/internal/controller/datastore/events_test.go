package datastore

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
)

func TestTransitions(t *testing.T) {
	for name, c := range map[string]struct{ condition, before, after, want string }{
		"no Ready condition":  {},
		"a start":             {"Ready", "", "False Provisioning", ""},
		"Ready at once":       {"Ready", "", "True Available", "Normal Available Why."},
		"Ready after a start": {"Ready", "False Provisioning", "True Available", "Normal Available Why."},
		"no change":           {"Ready", "True Available", "True Available", ""},
		"a fault":             {"Ready", "True Available", "False DataStoreUnavailable", "Warning DataStoreUnavailable Why."},
		"another fault":       {"Ready", "False VolumePending", "False UnavailablePods", "Warning UnavailablePods Why."},
		"a deletion":          {"Ready", "True Available", "False Terminating", "Normal Terminating Why."},
		"room":                {"SpaceAvailable", "", "True Available", ""},
		"little room":         {"SpaceAvailable", "True Available", "False SpaceLow", "Warning SpaceLow Why."},
		"still little room":   {"SpaceAvailable", "False SpaceLow", "False SpaceLow", ""},
		"growth":              {"Reconciling", "False Reconciled", "True Growing", "Normal Growing Why."},
		"a replacement":       {"Reconciling", "True UnavailablePods", "True ReplacingMember", "Warning ReplacingMember Why."},
		"other work":          {"Reconciling", "False Reconciled", "True UnavailablePods", ""},
	} {
		t.Run(name, func(t *testing.T) {
			store := func(text string) *v1alpha1.DataStore {
				conditions := ready(text)
				for i := range conditions {
					conditions[i].Type = c.condition
				}
				return &v1alpha1.DataStore{Status: v1alpha1.DataStoreStatus{Conditions: conditions}}
			}
			var got string
			for _, event := range transitions(store(c.before), store(c.after)) {
				got += event.Type + " " + event.Reason + " " + event.Message
			}
			testenv.Equal(t, "result", c.want, got)
		})
	}
}
