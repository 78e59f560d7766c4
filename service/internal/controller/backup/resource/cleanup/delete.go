package cleanup

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
)

const (
	timeLimit = 30 * time.Second
	// retry is the wait after a refusal, which is cured outside the cluster or in a Secret that is not watched.
	retry = 15 * time.Second
)

// EnsureDeleted keeps the backup until its file is gone, or nothing is left that could erase it.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	status, namespace := cc.Object.Status.DeepCopy(), cc.Object.Namespace
	if policy := cc.Object.Spec.DeletionPolicy; policy != v1alpha1.DeletionPolicyDelete && policy != v1alpha1.DeletionPolicyPurge || status.Destination == nil {
		return nil
	}
	outcome, ended := r.config.Jobs.Run(cc.Name(), string(cc.Object.UID), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, r.erase(ctx, namespace, *status.Destination, status.Location)
	})
	if !ended {
		cc.KeepFinalizer()
		return nil
	} else if outcome.Err == nil {
		return nil
	}

	err := chain.Classify(outcome.Err)
	// A failed backup has no file, unless just the answer to its upload was lost, and most likely its bucket still refuses.
	if hopeless(err) || status.Phase == v1alpha1.TaskFailed {
		log.FromContext(ctx).Info("did not erase a backup's file", "location", status.Location, "cause", err.Error())
		return nil
	}
	r.config.Jobs.Stop(cc.Name())
	cc.RequeueAfter(retry)
	classed := chain.Waiting
	if err.Class == chain.ClassInvalid {
		classed = chain.Invalid
	}
	return classed(err.Reason, "%w. To leave the file and let this backup go, set spec.deletionPolicy to Retain", err)
}

func (r *Resource) erase(ctx context.Context, namespace string, destination v1alpha1.Destination, location string) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	bucket, err := r.config.Buckets.Open(ctx, namespace, destination)
	if err != nil {
		return err
	}
	return bucket.Delete(ctx, location)
}

// hopeless reports whether the bucket, or the way to it, is gone. In a namespace that is being deleted, the Secrets soon are.
func hopeless(err *chain.Error) bool {
	return err.Reason == v1alpha1.ReasonSecretUnusable || err.Reason == v1alpha1.ReasonBucketNotFound || err.Reason == v1alpha1.ReasonValidationFailed
}

// EnsureCreated does nothing.
func (*Resource) EnsureCreated(context.Context, *controllercontext.Context) error { return nil }
