package fleetpage

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type storeView struct {
	Name     string    `json:"name"`
	Tenants  int32     `json:"tenants"`
	Size     *int64    `json:"size,omitempty"`
	InUse    *int64    `json:"inUse,omitempty"`
	Limit    *int64    `json:"limit,omitempty"`
	Kept     *int64    `json:"kept,omitempty"`
	Concerns []concern `json:"concerns,omitempty"`
}

func viewStore(store *v1alpha1.DataStore, _ time.Time) storeView {
	status := &store.Status
	view := storeView{Name: store.Name, Tenants: status.Tenants, Kept: bytesOf(status.RetainedSize), Concerns: storeConcerns(store)}
	if !meta.IsStatusConditionPresentAndEqual(status.Conditions, v1alpha1.ConditionSpaceAvailable, metav1.ConditionUnknown) {
		view.Size, view.InUse, view.Limit = bytesOf(status.Size), bytesOf(status.SizeInUse), bytesOf(status.Limit)
	}
	return view
}

func storeConcerns(store *v1alpha1.DataStore) []concern {
	var all concerns
	all.addFaults(critical, store.Status.Conditions, v1alpha1.ConditionReady, v1alpha1.ConditionSpaceAvailable)
	all.addFaults(warning, store.Status.Conditions, v1alpha1.ConditionStalled, v1alpha1.ConditionDegraded)
	makeRoom := step{"Purge deleted tenants, or move a tenant to another store.", "berth get --deleted -A"}
	return all.withSteps(map[string]step{v1alpha1.ReasonSpaceLow: makeRoom, v1alpha1.ReasonStoreFull: makeRoom},
		step{"Fix what the message names.", "kubectl describe datastore " + store.Name})
}
