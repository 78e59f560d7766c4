package enrolment

import (
	"cmp"
	"context"
	"fmt"

	"filippo.io/age"
	"github.com/giantswarm/microerror"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/hostlink"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/host/account"
	"berth.dev/berth/service/internal/host/controllercontext"
	"berth.dev/berth/service/internal/hostkey"
)

// EnsureCreated stores the machine's key before it answers, so that no second key is ever answered.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Enrolled() {
		return r.close(ctx, cc)
	}
	lease, err := r.account(cc).Ensure(ctx)
	if err != nil {
		return err
	}
	cc.Invites = true
	status, offered := &cc.Object.Status, lease.Annotations[hostlink.KeyAnnotation]
	key := cmp.Or(status.EnrolledKey, offered)
	if key == "" {
		return nil
	}
	recipient, err := age.ParseX25519Recipient(key)
	switch {
	case err != nil:
		return chain.Invalid(v1alpha1.ReasonInvalidCredentials, "the enrolment line was used by something other than an agent; delete the Host, and add it again")
	case status.EnrolledKey == "":
		status.EnrolledKey = key
		return cc.WriteStatus(ctx)
	case offered != key || lease.Annotations[hostlink.CredentialAnnotation] != "":
		return nil
	}

	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(hostlink.CredentialLifetime.Seconds()))}}
	if err := r.config.Objects.Client.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: hostkey.Named(cc.Object)}, request); err != nil {
		return microerror.Mask(fmt.Errorf("cannot make the host's token: %w", err))
	}
	if lease.Annotations[hostlink.CredentialAnnotation], err = seal(hostlink.Credential{Host: cc.Object.Name, Token: request.Status.Token}, recipient); err != nil {
		return err
	}
	return microerror.Mask(r.config.Objects.Client.Update(ctx, lease))
}

// close asks only the cache, as it runs with each heartbeat. An object that the cache has yet to show will start another pass.
func (r *Resource) close(ctx context.Context, cc *controllercontext.Context) error {
	for _, part := range r.account(cc).Parts() {
		if err := r.config.Objects.Client.Get(ctx, client.ObjectKeyFromObject(part), part); !apierrors.IsNotFound(err) {
			return r.account(cc).Revoke(ctx)
		}
	}
	return nil
}

func (r *Resource) account(cc *controllercontext.Context) account.Account {
	return account.Account{Objects: r.config.Objects, Host: cc.Object, Name: hostlink.Enrolment(hostkey.ID(cc.Object))}
}
