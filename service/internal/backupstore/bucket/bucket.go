// Package bucket reaches the S3 bucket of a Destination, with the credentials
// in the Destination's own Secret and with no others.
package bucket

import (
	"context"
	"io"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/bucket/address"
	"berth.dev/berth/service/internal/dialguard"
)

// Buckets opens Destinations.
type Buckets interface {
	// Open reads both Secrets from the API server, and asks nothing of the bucket.
	// Its own errors are invalid, with the reason SecretUnusable or ValidationFailed.
	Open(ctx context.Context, namespace string, d v1alpha1.Destination) (Bucket, error)
}

// Bucket holds backups. Its errors name the bucket, and are invalid with the reason BucketNotFound,
// BackupNotFound, AccessDenied or ValidationFailed, or transient with the reason BucketUnreachable.
type Bucket interface {
	// Key is the key that backups here are encrypted with.
	Key() string
	// Put stores what write writes. If write fails, nothing is stored, and its error is returned as it is.
	Put(ctx context.Context, location string, write func(io.Writer) error) (size int64, err error)
	// Get opens a file. Errors in reading it have a class too.
	Get(ctx context.Context, location string) (io.ReadCloser, error)
	// Delete erases a file. It is no error if there is none.
	Delete(ctx context.Context, location string) error
}

// Guard judges each address that the buckets of [New] dial. Only tests replace it, since their servers are on loopback.
var Guard dialguard.Func = dialguard.Control

// New returns buckets whose Secrets are read with live.
func New(live client.Reader) Buckets { return buckets{live: live, guard: Guard} }

type buckets struct {
	live  client.Reader
	guard dialguard.Func
}

func (b buckets) Open(ctx context.Context, namespace string, d v1alpha1.Destination) (Bucket, error) {
	at, refused := address.Parse(d.S3)
	if refused != nil {
		return nil, chain.Invalid(v1alpha1.ReasonValidationFailed, "the destination's %s %s", refused.Field, refused.Detail)
	}
	credentials, err := readSecret(ctx, b.live, namespace, d.S3.CredentialsSecretName, parseCredentials)
	if err != nil {
		return nil, err
	}
	key, err := readSecret(ctx, b.live, namespace, d.EncryptionSecretName, parseKey)
	if err != nil {
		return nil, err
	}
	credentials.Source = d.S3.CredentialsSecretName
	return connect(at, credentials, key, stallTimeout, b.guard), nil
}
