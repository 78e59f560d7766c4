package collector

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

var (
	rolloutInfo    = describe("berth_rollout_info", "A rollout, with its target and the first wave that is not through. Always 1.", "rollout", "version", "wave")
	rolloutPhase   = describe("berth_rollout_phase", "The rollout's present phase. Always 1.", "rollout", "phase")
	rolloutTenants = describe("berth_rollout_tenants", "The rollout's tenants in each state.", "rollout", "state")
)

func collectRollout(metrics *collection, rollout *v1alpha1.FleetRollout) {
	out, status := series{metrics, []string{rollout.Name}}, &rollout.Status
	out.gauge(rolloutInfo, 1, status.Target.Version, status.Wave)
	out.phase(rolloutPhase, string(status.Phase))
	if status.Counts == nil {
		return
	}
	for state, count := range map[v1alpha1.RolloutState]int32{
		v1alpha1.StatePending:  status.Counts.Pending,
		v1alpha1.StateUpdating: status.Counts.Updating,
		v1alpha1.StateSoaking:  status.Counts.Soaking,
		v1alpha1.StateDone:     status.Counts.Done,
		v1alpha1.StateFailed:   status.Counts.Failed,
		v1alpha1.StateSkipped:  status.Counts.Skipped,
	} {
		out.gauge(rolloutTenants, float64(count), string(state))
	}
}
