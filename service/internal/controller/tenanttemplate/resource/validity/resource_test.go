package validity

import (
	"context"
	"errors"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Accept: accept})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Template()), pt.Now))
	return cc, r.EnsureCreated
}

// accept simulates the validation of a tenant.
func accept(spec *v1alpha1.TenantClusterSpec) (*v1alpha1.TenantClusterSpec, error) {
	if spec.Version == "" || spec.Endpoint.Type != v1alpha1.EndpointNodePort {
		return nil, errors.New("spec.endpoint: no")
	}
	return spec, nil
}

func TestEnsureCreated(t *testing.T) {
	with := func(spec v1alpha1.TenantClusterSpec) func(pt.World) {
		template := pt.Template()
		template.Spec.Tenant = spec
		return pt.With("", template)
	}
	pt.Run(t, begin, func(_ pt.World, cc *controllercontext.Context) string { return cc.Object.Spec.Tenant.Version }, pt.Cases[string]{
		"an empty one is judged with the defaults, and stays empty": {Given: with(v1alpha1.TenantClusterSpec{})},
		"a faulty one": {
			Given: with(v1alpha1.TenantClusterSpec{Endpoint: v1alpha1.Endpoint{Type: v1alpha1.EndpointGateway}}),
			Want:  pt.Fails("invalid ValidationFailed"), Says: []string{"would be refused: spec.endpoint"},
		},
	})
}
