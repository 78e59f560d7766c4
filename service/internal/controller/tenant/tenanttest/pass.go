package tenanttest

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/testenv"
)

// Method is EnsureCreated or EnsureDeleted of one resource.
type Method func(context.Context, *controllercontext.Context) error

// Stored is the result of a pass that ends to store a decision.
var Stored = Result{Writes: []string{StatusWrite}, Stopped: true}

// Storing follows the method of a resource that decides with the status write that the chain makes for it.
func Storing(decide Method) Method {
	return func(ctx context.Context, cc *controllercontext.Context) error {
		if err := decide(ctx, cc); err != nil || cc.Outcome().Cancelled || !cc.Decided() {
			return err
		}
		return cc.WriteStatus(ctx)
	}
}

// Conditions maps a condition's type to its status and reason, such as "True Available".
type Conditions map[string]string

// Result is all that one call of a resource did.
type Result struct {
	// Writes are as "create Secret demo-ID-pki".
	Writes []string
	// Conditions are those that the call changed.
	Conditions Conditions
	// Errors are the class and reason of each, such as "waiting Terminating".
	Errors []string
	// Stopped is true if no later resource would run.
	Stopped       bool
	FinalizerKept bool
	RequeueAfter  time.Duration
}

// Pass is a finished call.
type Pass struct {
	*controllercontext.Context
	Result Result
	// Messages are those of the errors and the changed conditions.
	Messages []string
}

// Context returns a new pass's context, filled as if every earlier resource had done its work.
func (w *World) Context() *controllercontext.Context {
	w.Put(w.Tenant)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Tenant.DeepCopy(), w.Now))
	cc.Spec, cc.Workload, cc.WantedHost = w.Tenant.Spec.DeepCopy(), w.Workload, w.Tenant.Status.Endpoint.Host
	cc.Store, cc.FilesDigest, cc.DataStore = w.Store, "files", &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: StoreName}}
	w.Find(cc.DataStore)
	var err error
	cc.ProxyCA, err = proxyca.Parse(proxyKeys(), BerthNamespace, Now)
	w.Must(err)
	cc.StoreReady, cc.KeysReady = cc.Holds(v1alpha1.ConditionDataStoreReady), cc.Holds(v1alpha1.ConditionCertificatesReady)
	cc.PodsReady, cc.EndpointReady = cc.Holds(v1alpha1.ConditionControlPlaneAvailable), cc.Holds(v1alpha1.ConditionEndpointAvailable)
	cc.APIServes = cc.Holds(v1alpha1.ConditionKubeconfigReady)
	// A keyring that does not open leaves the field empty.
	if cc.Record, _ = w.Records.Get(w.T.Context(), cc.Name()); cc.Record != nil {
		cc.Hold = cc.Record.Hold
	}
	if service := (&corev1.Service{ObjectMeta: key.Object(w.Tenant)}); w.Find(service) && key.Owner(w.Tenant).Owns(service) {
		cc.Service = service
	}
	if _, cc.Connected = w.Tenants.Sessions[cc.Name()]; cc.Connected {
		cc.Nodes, cc.HostAddresses = w.Tenants.Nodes(cc.Name()), strings.Fields(w.Probes.Result.Addresses)
	}
	if w.Adjust != nil {
		w.Adjust(cc)
	}
	return cc
}

// Call runs method in a new pass, and keeps the status that it leaves.
func (w *World) Call(method Method) Pass {
	w.Writes()
	pass := Pass{Context: w.Context()}
	err := method(w.T.Context(), pass.Context)
	pass.Report(err)

	outcome := pass.Outcome()
	pass.Result = Result{
		Writes: w.Writes(), Conditions: Conditions{}, Errors: testenv.Reasons(outcome.Errors...),
		Stopped: err != nil || outcome.Cancelled, FinalizerKept: outcome.FinalizerKept, RequeueAfter: outcome.RequeueAfter,
	}
	for _, e := range outcome.Errors {
		pass.Messages = append(pass.Messages, e.Error())
	}
	for _, now := range pass.Object.Status.Conditions {
		was := meta.FindStatusCondition(w.Tenant.Status.Conditions, now.Type)
		if was == nil || was.Status != now.Status || was.Reason != now.Reason || was.Message != now.Message {
			pass.Result.Conditions[now.Type] = fmt.Sprintf("%s %s", now.Status, now.Reason)
			pass.Messages = append(pass.Messages, now.Message)
		}
	}
	w.Tenant.Status = *pass.Object.Status.DeepCopy()
	return pass
}
