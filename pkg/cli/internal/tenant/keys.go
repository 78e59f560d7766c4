package tenant

import (
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Key is a key that can be rotated, by its field in spec.certificates.rotation.
type Key string

// The keys of a tenant.
const (
	CA             Key = "ca"
	ServiceAccount Key = "serviceAccount"
	Encryption     Key = "encryption"
	FrontProxy     Key = "frontProxy"
	Tunnel         Key = "tunnel"
	StoreUser      Key = "storeUser"
	// Kubeconfigs stands for the client CA, which is replaced at once and not in stages.
	Kubeconfigs Key = "kubeconfigs"
)

// Keys lists them all.
var Keys = []Key{CA, ServiceAccount, Encryption, FrontProxy, Tunnel, StoreUser, Kubeconfigs}

// String gives the key's name in a sentence.
func (k Key) String() string {
	return map[Key]string{
		CA: "CA", ServiceAccount: "service account key", Encryption: "encryption key",
		FrontProxy: "front-proxy CA", Tunnel: "tunnel CA", StoreUser: "store user", Kubeconfigs: "client CA",
	}[k]
}

// Rotation is how far the rotation of a key has come.
type Rotation struct {
	v1alpha1.KeyRotation

	// Asked is the number in the spec.
	Asked int32
}

// RotationOf returns the rotation of a key.
func RotationOf(t *v1alpha1.TenantCluster, key Key) Rotation {
	spec, status := tenantstate.Asked(t).Certificates.Rotation, t.Status.Certificates.Rotation
	return map[Key]Rotation{
		CA:             {status.CA, spec.CA},
		ServiceAccount: {status.ServiceAccount, spec.ServiceAccount},
		Encryption:     {status.Encryption, spec.Encryption},
		FrontProxy:     {status.FrontProxy, spec.FrontProxy},
		Tunnel:         {status.Tunnel, spec.Tunnel},
		StoreUser:      {status.StoreUser, spec.StoreUser},
		Kubeconfigs:    {status.Kubeconfigs, spec.Kubeconfigs},
	}[key]
}

// Last returns the highest number that is asked for, under way or complete.
func (r Rotation) Last() int32 { return max(r.Asked, r.Target, r.Completed) }

// Open reports whether a rotation is asked for or under way.
func (r Rotation) Open() bool { return r.Last() > r.Completed }
