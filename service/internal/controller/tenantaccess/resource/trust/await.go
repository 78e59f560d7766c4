package trust

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/tenantapi"
)

const (
	refreshAnnotation = "berth.dev/access"
	// A round of checks gives the tenant's controller some tries to write the file, and then the kubelet some more to bring it to the pods.
	triesBeforeRefresh, tries  = 2, 12
	checkTimeout, slowestRound = 3 * time.Second, 30 * time.Second
)

// pause is the time between two checks of a round. Tests shorten it.
var pause = 100 * time.Millisecond

var errStaleFile = errors.New("their file of CAs has yet to change, which it does not while the tenant is paused or its store is down")

func serversOf(cc *controllercontext.Context, pods []corev1.Pod) (servers []tenantapi.Access) {
	operator := cc.Record.Keys.Pair(keyring.Operator)
	for i := range pods {
		servers = append(servers, tenantapi.Access{
			Service: net.JoinHostPort(pods[i].Status.PodIP, strconv.Itoa(podspec.APIPort)),
			CA:      string(keyring.TrustedCAs(cc.Record.Keys)), Cert: string(operator.Cert), Key: string(operator.Key),
		})
	}
	return servers
}

// await returns nil once check has. It checks in the background, in rounds that grow rarer with the time since the wait began.
func (r *Resource) await(cc *controllercontext.Context, job string, since time.Time, check func(context.Context) error) error {
	name, pods := client.ObjectKeyFromObject(cc.Object), cc.Pods
	outcome, ended := r.config.Jobs.Run(name, job, func(ctx context.Context) (struct{}, error) { return struct{}{}, r.round(ctx, pods, check) })
	if !ended {
		return asBefore(cc, chain.Waiting(v1alpha1.ReasonProvisioning, "asking the tenant's API servers about the credential"))
	}
	if r.config.Jobs.Stop(name); outcome.Err != nil {
		cc.RequeueAfter(min(cc.Now.Sub(cmp.Or(since, cc.Now))/10, slowestRound))
	}
	return outcome.Err
}

// asBefore repeats what the last round found, so that the status does not change while the next is under way.
func asBefore(cc *controllercontext.Context, otherwise error) error {
	switch last := cc.Condition(v1alpha1.ConditionReady); {
	case last.ObservedGeneration != cc.Object.Generation:
		return otherwise
	case last.Reason == v1alpha1.ReasonRoleNotFound:
		return chain.Invalid(last.Reason, "%s", last.Message)
	case last.Reason == v1alpha1.ReasonProvisioning, last.Reason == v1alpha1.ReasonAPIUnreachable, last.Reason == v1alpha1.ReasonTerminating:
		return chain.Waiting(last.Reason, "%s", last.Message)
	default:
		return otherwise
	}
}

func (r *Resource) round(ctx context.Context, pods []corev1.Pod, check func(context.Context) error) (err error) {
	for try := 1; try <= tries && ctx.Err() == nil; try++ {
		bounded, cancel := context.WithTimeout(ctx, checkTimeout)
		err = check(bounded)
		if cancel(); err == nil || chain.Classify(err).Class == chain.ClassInvalid {
			return err
		}
		if try == triesBeforeRefresh && errors.Is(err, errStaleFile) {
			for i := range pods {
				if err := r.config.Objects.RefreshMounts(ctx, pods[i].DeepCopy(), refreshAnnotation, utilrand.String(8)); err != nil {
					return err
				}
			}
		}
		time.Sleep(pause)
	}
	return cmp.Or(err, ctx.Err())
}
