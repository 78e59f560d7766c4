package summary

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// shortPool names a pool or MachineDeployment that lacks ready workers. It counts the Nodes themselves, since a pool's status may be behind.
func shortPool(cc *controllercontext.Context) controlloop.Cause {
	ready := map[*v1alpha1.NodePool]int{}
	for _, node := range cc.Nodes.Items {
		if node.Serves() {
			ready[cc.PoolOf(node)]++
		}
	}
	for i := range cc.Pools {
		if pool := &cc.Pools[i]; pool.DeletionTimestamp == nil && ready[pool] < poolkey.Replicas(pool) {
			return waitingFor(pool, fmt.Sprintf("has %d of %d nodes ready", ready[pool], poolkey.Replicas(pool)))
		}
	}
	return shortDeployment(cc)
}

// poolsAtWork says what an update needs of the pools, once the control plane runs its step.
func poolsAtWork(cc *controllercontext.Context) controlloop.Cause {
	step := cc.Object.Status.StepVersion
	for _, node := range cc.Nodes.Items {
		if pool := cc.PoolOf(node); pool != nil && node.Version != "" && node.Version != step {
			behind := cc.Nodes.Names(func(n tenantapi.Node) bool { return n.PoolID == node.PoolID && n.Version != step })
			return waitingFor(pool, fmt.Sprintf("has yet to move %s to %s", behind, step))
		}
	}
	return cmp.Or(deploymentAtWork(cc, step), shortPool(cc))
}

func waitingFor(pool *v1alpha1.NodePool, state string) controlloop.Cause {
	message := fmt.Sprintf("NodePool %s %s.", pool.Name, state)
	if stalled := tenantstate.Condition(pool, v1alpha1.ConditionStalled); stalled.Status == metav1.ConditionTrue {
		message += " " + stalled.Message
	}
	return controlloop.Cause{Reason: v1alpha1.ReasonWaitingForPools, Message: message}
}
