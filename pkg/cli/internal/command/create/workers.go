package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// The values of --worker-type.
const (
	podWorkers      = "pods"
	microVMWorkers  = "microVMs"
	emulatedWorkers = "emulated"
)

var workerTypes = []string{podWorkers, microVMWorkers, emulatedWorkers}

type workerFlags struct {
	count int32
	kind  string
}

func addWorkerFlags(cmd *cobra.Command) *workerFlags {
	f := &workerFlags{}
	cmd.Flags().Int32Var(&f.count, "workers", 0, "Also make a NodePool of this many workers, and wait until a pod can run")
	cmd.Flags().StringVar(&f.kind, "worker-type", "", "pods (the default), which a TenantPolicy must allow; microVMs; or emulated, for microVMs without KVM")
	usage.Suggest(cmd, "worker-type", workerTypes...)
	return f
}

// pool returns the tenant's NodePool, which has the same name, or nil.
func (f *workerFlags) pool(t *v1alpha1.TenantCluster) (*v1alpha1.NodePool, error) {
	kind, err := usage.Choice("worker-type", f.kind, workerTypes...)
	switch {
	case err != nil:
		return nil, err
	case f.count < 0 || f.count > 250:
		return nil, fmt.Errorf("--workers must be from 0 to 250, not %d", f.count)
	case f.count == 0 && kind != "":
		return nil, errors.New("--worker-type needs --workers, such as --workers 1")
	case f.count == 0:
		return nil, nil
	}
	pool := &v1alpha1.NodePool{ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace, Name: t.Name}}
	pool.SetGroupVersionKind(kube.PoolKind)
	pool.Spec.ClusterName, pool.Spec.Replicas = t.Name, &f.count
	if kind == "" || kind == podWorkers {
		pool.Spec.Pods = &v1alpha1.PoolPods{}
	} else {
		pool.Spec.MicroVMs = &v1alpha1.PoolMicroVMs{Emulation: kind == emulatedWorkers}
	}
	return pool, nil
}

// earlierPool returns the pool that a deleted tenant of the same name has left, or nil. It refuses any other pool of the name, before anything is made.
func earlierPool(ctx context.Context, cluster *kube.Cluster, pool *v1alpha1.NodePool) (*v1alpha1.NodePool, error) {
	earlier := &v1alpha1.NodePool{}
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(pool), earlier); err != nil {
		return nil, cluster.Explain(client.IgnoreNotFound(err))
	}
	same := earlier.Spec.ClusterName == pool.Spec.ClusterName && (earlier.Spec.Pods == nil) == (pool.Spec.Pods == nil) &&
		(earlier.Spec.MicroVMs == nil) == (pool.Spec.MicroVMs == nil)
	if !same && earlier.DeletionTimestamp == nil {
		return nil, fmt.Errorf("NodePool %q already exists in namespace %q, with other workers; choose another name, or delete it with: %s",
			pool.Name, pool.Namespace, cluster.Kubectl("delete", "nodepool", pool.Name, "-n", pool.Namespace))
	}
	return earlier, nil
}

// makePool takes up an earlier pool. One that is being deleted, as its tenant is erased, goes within moments.
func makePool(ctx context.Context, cluster *kube.Cluster, pool *v1alpha1.NodePool) error {
	var cause error
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		earlier, err := earlierPool(ctx, cluster, pool)
		switch {
		case err != nil:
			return false, err
		case earlier == nil:
			cause = cluster.Create(ctx, pool)
		case earlier.DeletionTimestamp != nil:
			cause = errors.New("an earlier NodePool of the name is still being deleted")
			return false, nil
		default:
			before := earlier.DeepCopy()
			if earlier.Spec.Replicas = pool.Spec.Replicas; pool.Spec.MicroVMs != nil {
				earlier.Spec.MicroVMs.Emulation = pool.Spec.MicroVMs.Emulation
			}
			if cause = cluster.Patch(ctx, earlier, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); cause == nil {
				*pool = *earlier
			}
		}
		if apierrors.IsConflict(cause) || apierrors.IsAlreadyExists(cause) {
			return false, nil
		}
		return true, cluster.Explain(cause)
	})
	if wait.Interrupted(err) {
		return cmp.Or(cause, err)
	}
	return err
}

// awaitWorkers returns when a pod can run, look up names and show its log.
func (c command) awaitWorkers(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, pools ...*v1alpha1.NodePool) error {
	for _, pool := range pools {
		if _, err := change.WaitFor(ctx, c.Command, cluster, kube.PoolKind, pool, func(now *v1alpha1.NodePool) (change.Step, error) {
			return untilServing(now, t.Status.ID)
		}); err != nil {
			return err
		}
	}
	_, err := c.Await(ctx, cluster, t, "run its addons", func(now *v1alpha1.TenantCluster) (change.Step, error) {
		if step, err := change.UntilReady(cluster, t.Name, now); err != nil || !step.Done {
			return step, err
		}
		lack, lacking := tenantstate.LackForPods(now)
		if lacking && tenant.Stall(now) == v1alpha1.ReasonValidationFailed {
			return change.Step{}, fmt.Errorf("tenant %q cannot run a pod: %s", t.Name, tenant.Why(now, v1alpha1.ConditionStalled))
		}
		return change.Step{Done: !lacking, Message: lack.Message}, nil
	})
	return err
}

func untilServing(pool *v1alpha1.NodePool, tenantID string) (change.Step, error) {
	if pool == nil || pool.DeletionTimestamp != nil {
		return change.Step{}, errors.New("the NodePool was deleted before its workers were Ready")
	}
	ready, stalled := tenantstate.Condition(pool, v1alpha1.ConditionReady), tenantstate.Condition(pool, v1alpha1.ConditionStalled)
	switch {
	case pool.Status.ObservedGeneration != pool.Generation || pool.Status.TenantID != tenantID:
		return change.Step{Unseen: true}, nil
	case stalled.Status == metav1.ConditionTrue:
		return change.Step{}, fmt.Errorf("NodePool %q gets no workers: %s", pool.Name, terminal.Line(stalled.Message))
	}
	return change.Step{Done: ready.Status == metav1.ConditionTrue, Message: ready.Message}, nil
}
