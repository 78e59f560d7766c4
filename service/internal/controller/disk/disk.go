// Package disk erases the disks that pools of pods and microVMs have released, when their time is up, their tenant is erased or they are blank.
// Such a disk may outlive its pool, so this is a plain reconciler over PersistentVolumeClaims, and not a step of the pool's chain.
package disk

import (
	"context"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/workers/nodedisk"
)

// Setup adds the controller to a manager. namespace is Berth's own.
func Setup(mgr manager.Manager, objects owned.Objects, namespace string) error {
	// A keyring goes when its tenant is erased.
	erased := handler.Funcs{DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		if tenant, ok := tenantrecord.TenantOf(e.Object.(*corev1.Secret)); ok {
			kept := func(disk *corev1.PersistentVolumeClaim) bool { return nodedisk.Kept(disk) }
			for _, request := range controlloop.Matching(ctx, objects.Client, &corev1.PersistentVolumeClaimList{}, kept, client.InNamespace(tenant.Namespace)) {
				queue.Add(request)
			}
		}
	}}
	return microerror.Mask(builder.ControllerManagedBy(mgr).Named("disk").WithOptions(controlloop.Options(1)).
		For(&corev1.PersistentVolumeClaim{}).Watches(&corev1.Secret{}, erased).
		Complete(reconciler{objects: objects, records: tenantrecord.Records{Objects: objects, Namespace: namespace}, now: time.Now}))
}

type reconciler struct {
	objects owned.Objects
	records tenantrecord.Records
	now     func() time.Time
}

// Reconcile deletes only the version of the disk that it has judged, so never one that a pool has just taken up.
func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	disk := &corev1.PersistentVolumeClaim{}
	if err := r.objects.Client.Get(ctx, request.NamespacedName, disk); err != nil || !nodedisk.Kept(disk) {
		return reconcile.Result{}, microerror.Mask(client.IgnoreNotFound(err))
	}
	// A text that is no time keeps the disk for as long as its tenant.
	until, untimed := time.Parse(time.RFC3339, strings.TrimSpace(disk.Annotations[nodedisk.KeptAnnotation]))
	if left := until.Sub(r.now()); !nodedisk.Blank(disk) && (untimed != nil || left > 0) {
		tenant, id := nodedisk.Tenant(disk)
		if exists, err := r.records.Exists(ctx, tenant, id); err != nil {
			return reconcile.Result{}, err
		} else if exists {
			return reconcile.Result{RequeueAfter: max(left, 0)}, nil
		}
	}
	err := r.objects.Client.Delete(ctx, disk, client.Preconditions{UID: &disk.UID, ResourceVersion: &disk.ResourceVersion})
	if err == nil {
		log.FromContext(ctx).Info("erased a node's disk", "node", nodedisk.Node(disk))
	} else if apierrors.IsConflict(err) {
		return reconcile.Result{}, nil // The change starts another pass.
	}
	return reconcile.Result{}, microerror.Mask(client.IgnoreNotFound(err))
}
