package rotation

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func revocable(cc *controllercontext.Context) bool {
	return cc.Record.Rotation.ClusterCAKubeconfigs != v1alpha1.ClusterCAIssuing
}

// revoke begins or ends a revocation, and reports whether one has begun. It waits for nothing to begin, since a holder
// of a kubeconfig may be what keeps the tenant from serving. It ends when no pod is left that a holder could be connected to.
func revoke(cc *controllercontext.Context, record *tenantrecord.Record, settled bool) (begun bool) {
	state, asked := &record.Rotation.Kubeconfigs, cc.Spec.Certificates.Rotation.Kubeconfigs
	switch {
	case !revocable(cc) || cc.Hold != nil:
	case asked > max(state.Completed, state.Target):
		if err := promoteClientCA(cc, record); err != nil {
			cc.Report(err)
			return false
		}
		record.Keys.Remove(keyring.OldClientCA)
		state.Target, state.Stage, state.Since = asked, v1alpha1.StageDropping, new(metav1.NewTime(cc.Now))
		return true
	case state.Stage != "" && (settled || cc.Spec.Hibernated && len(cc.Workload.Pods) == 0 && cc.FilesDigest != ""):
		*state = v1alpha1.KeyRotation{Completed: state.Target}
	}
	return false
}

// promoteClientCA lets the next client CA sign, makes another to follow it, and keeps the last one as the old.
func promoteClientCA(cc *controllercontext.Context, record *tenantrecord.Record) error {
	keys := record.Keys
	next := keys.Pair(keyring.NextClientCA)
	if err := keyring.AddClientCA(keys, keyring.NextClientCA, record.ID, cc.Now); err != nil {
		return err
	}
	keys.Put(keyring.OldClientCA, keys.Pair(key.ClientCA))
	keys.Put(key.ClientCA, next)
	return nil
}

// followCA replaces the client CAs along with the cluster CA, so that its rotation ends every earlier certificate.
func followCA(cc *controllercontext.Context, record *tenantrecord.Record, stage v1alpha1.RotationStage) error {
	switch earlier := &record.Rotation.ClusterCAKubeconfigs; stage {
	case v1alpha1.StageTrusting:
		// The one that waited has been in backups.
		return keyring.AddClientCA(record.Keys, keyring.NextClientCA, record.ID, cc.Now)
	case v1alpha1.StageSigning:
		if *earlier == v1alpha1.ClusterCAValid {
			*earlier = v1alpha1.ClusterCAEnding
		}
		return promoteClientCA(cc, record)
	case v1alpha1.StageDropping:
		record.Keys.Remove(keyring.OldClientCA)
	case "":
		if *earlier == v1alpha1.ClusterCAEnding {
			*earlier = ""
		}
	default:
	}
	return nil
}

// unrevoked says which kubeconfigs still work although a revocation was asked for.
func unrevoked(cc *controllercontext.Context, record *tenantrecord.Record) controlloop.Cause {
	state := record.Rotation.Kubeconfigs
	switch open := cc.Spec.Certificates.Rotation.Kubeconfigs > state.Completed; {
	case state.Stage != "":
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: "the control plane drops the earlier ones, and their open connections"}
	case open:
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: doing[""]}
	case state.Completed > 0 && record.Rotation.ClusterCAKubeconfigs == v1alpha1.ClusterCAValid:
		return controlloop.Cause{Reason: v1alpha1.ReasonNotRevocable,
			Message: "those that the cluster CA signed under Berth 0.2.0 are not revoked; end them with berth rotate --ca"}
	default:
		return controlloop.Cause{}
	}
}
