package sleep

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
)

const (
	// Maintenance goes on for settleTime after the last work, so that whoever waits for Ready sees it. Kubelets take nodesSettleTime to try again.
	settleTime      = 15 * time.Second
	nodesSettleTime = 2 * time.Minute
	// nodesInterval is well within the last tenth of a year, in which a kubelet must renew its certificate.
	nodesInterval = 7 * 24 * time.Hour
)

// maintain runs the pods of a sleeping tenant while Berth has work that needs them.
func (r *Resource) maintain(ctx context.Context, cc *controllercontext.Context, c clock) error {
	status := &cc.Object.Status.Sleep
	work, err := r.request(ctx, cc)
	if now := settings(cc); now != status.Settings {
		work, status.Settings = "Its settings have changed.", now
	} else if due := status.NodesDue; due != nil && !cc.Now.Before(due.Time) {
		work, status.NodesDue = "Its nodes may have certificates to renew.", new(metav1.NewTime(cc.Now.Add(nodesInterval)))
	}
	if status.Maintenance {
		work = cmp.Or(work, unsettled(cc), settling(cc))
	}
	if work != "" {
		status.Maintenance = true
		cc.RequeueAfter(recheckBusy)
		awake(cc, v1alpha1.ReasonMaintenance, "It runs for Berth's own work, and then sleeps again: %s", work)
		return err
	} else if err != nil {
		return err
	}
	if status.Maintenance {
		stop(cc)
	}
	if status.NodesDue != nil {
		cc.RequeueAfter(status.NodesDue.Sub(cc.Now))
	}
	asleep(cc, c)
	return nil
}

// stop notes whether there are nodes while that can still be seen.
func stop(cc *controllercontext.Context) {
	status := &cc.Object.Status
	status.Sleep.Maintenance, status.Sleep.NodesDue = false, nil
	if status.Nodes == nil || status.Nodes.Total > 0 {
		status.Sleep.NodesDue = new(metav1.NewTime(cc.Now.Add(nodesInterval)))
	}
}

// settings digests all whose change needs running pods to be carried out, or to be seen to work.
func settings(cc *controllercontext.Context) string {
	spec, pools := *cc.Spec, map[string]int64{}
	spec.DataStore, spec.Backup, spec.Sleep = v1alpha1.DataStoreChoice{}, v1alpha1.Backup{}, v1alpha1.Sleep{}
	spec.DeletionPolicy, spec.DeletionProtection, spec.MaintenanceWindow, spec.TemplateName, spec.TTL = "", false, nil, "", nil
	for _, pool := range cc.Pools {
		pools[pool.Name] = pool.Generation
	}
	return naming.Digest(26, spec, cc.Object.Status.Components, pools)
}

// work says why a tenant that runs cannot stop now, or returns "".
func (r *Resource) work(ctx context.Context, cc *controllercontext.Context) (string, error) {
	request, err := r.request(ctx, cc)
	return cmp.Or(request, unsettled(cc)), err
}

// request says what else than a change of its settings needs the tenant to run, or returns "".
func (r *Resource) request(ctx context.Context, cc *controllercontext.Context) (string, error) {
	switch rollout := cc.Object.Annotations[v1alpha1.RolloutAnnotation]; {
	case rollout != "":
		return fmt.Sprintf("FleetRollout %.253s is changing it.", rollout), nil
	case cc.Hold != nil:
		return "TenantRestore " + cc.Hold.Name + " is replacing its data.", nil
	case cc.Accesses.Awaited != "":
		return "TenantAccess " + cc.Accesses.Awaited + " is being granted.", nil
	case cc.WantedHost != cc.Object.Status.Endpoint.Host:
		return "Its address is changing.", nil
	case cc.Record == nil || !cc.Record.KMS:
		return "", nil
	}
	var backups v1alpha1.TenantBackupList
	err := r.config.Objects.Client.List(ctx, &backups, client.InNamespace(cc.Object.Namespace), client.UnsafeDisableDeepCopy)
	for _, backup := range backups.Items {
		if !backup.Status.Finished() && key.Names(backup.Spec.ClusterName, cc.Object.Name) {
			return "TenantBackup " + backup.Name + " needs the API server to read Secrets through the KMS plugin.", nil
		}
	}
	return "", microerror.Mask(err)
}

// unsettled says what the last pass, or a pool, found to be under way or wrong. Sleep would hide the one, and put off the other.
func unsettled(cc *controllercontext.Context) string {
	switch {
	case !tenantstate.Ready(cc.Object):
		return "It is not Ready."
	case cc.Decided():
		return "Its settings have changed."
	}
	for _, conditionType := range []string{v1alpha1.ConditionReconciling, v1alpha1.ConditionRotating} {
		if cc.Holds(conditionType) {
			return cc.Condition(conditionType).Message
		}
	}
	for i := range cc.Pools {
		pool := &cc.Pools[i]
		if pool.Status.ObservedGeneration < pool.Generation || tenantstate.Condition(pool, v1alpha1.ConditionReconciling).Status == metav1.ConditionTrue {
			return "NodePool " + pool.Name + " is at work."
		}
	}
	return ""
}

func settling(cc *controllercontext.Context) string {
	wait := settleTime
	if len(cc.Nodes.Items) > 0 {
		wait = nodesSettleTime
	}
	last := newest(cc.Condition(v1alpha1.ConditionReady).LastTransitionTime.Time, cc.Condition(v1alpha1.ConditionReconciling).LastTransitionTime.Time)
	if cc.Now.Before(last.Add(wait)) {
		return "The work has just ended."
	}
	return ""
}
