package bucket

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/bucket/address"
	"berth.dev/berth/service/internal/dialguard"
)

const (
	// partBytes is the least that S3 takes. An upload holds three parts at most.
	partBytes    = 5 << 20
	abortTimeout = 10 * time.Second
)

var errAbandoned = errors.New("the upload was abandoned")

type s3Bucket struct {
	address address.Address
	// secret names the credentials, for messages.
	secret string
	key    string
	client *s3.Client
}

// connect builds the client by hand, since the SDK's loaders would fall back on the operator's own identity.
func connect(at address.Address, given credentials, key string, stall time.Duration, guard dialguard.Func) Bucket {
	options := s3.Options{
		Region:      at.Region,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return given.Credentials, nil }),
		HTTPClient:  newTransport(given.roots, stall, guard),
		Retryer:     retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Second),
		APIOptions:  []func(*middleware.Stack) error{forAnyServer},
		// Many compatible servers refuse the SDK's newer checksums, and a backup has its own.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if at.Endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &at.Endpoint, true
	}
	return &s3Bucket{address: at, secret: given.Source, key: key, client: s3.New(options)}
}

func (b *s3Bucket) Key() string { return b.key }

func (b *s3Bucket) Put(ctx context.Context, location string, write func(io.Writer) error) (int64, error) {
	from, to := io.Pipe()
	// Whatever ends this call early, a panic included, must not look like the end of the file.
	defer to.CloseWithError(errAbandoned)
	uploaded := make(chan error, 1)
	go func() {
		// With a FailTimeout, the parts of a cancelled upload are still removed.
		_, err := transfermanager.New(b.client, func(o *transfermanager.Options) {
			o.PartSizeBytes, o.MultipartUploadThreshold, o.Concurrency = partBytes, partBytes, 1
			o.RequestChecksumCalculation, o.FailTimeout = aws.RequestChecksumCalculationWhenRequired, abortTimeout
		}).UploadObject(ctx, &transfermanager.UploadObjectInput{Bucket: &b.address.Bucket, Key: new(objectKey(location)), Body: from})
		err = b.explain(ctx, err, "write", location)
		from.CloseWithError(err)
		uploaded <- err
	}()

	counted := &counter{writer: to}
	if err := write(counted); err != nil {
		to.CloseWithError(errAbandoned)
		<-uploaded
		return 0, err
	}
	_ = to.Close() // It never fails.
	if err := <-uploaded; err != nil {
		return 0, err
	}
	return counted.bytes, nil
}

func (b *s3Bucket) Get(ctx context.Context, location string) (io.ReadCloser, error) {
	if objectKey(location) == "" {
		return nil, b.noBackup(location)
	}
	file, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.address.Bucket, Key: new(objectKey(location))})
	if err != nil {
		return nil, b.explain(ctx, err, "read", location)
	}
	return readCloser{explained{file.Body, func(err error) error { return b.explain(ctx, err, "read", location) }}, file.Body}, nil
}

func (b *s3Bucket) Delete(ctx context.Context, location string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.address.Bucket, Key: new(objectKey(location))})
	if err = b.explain(ctx, err, "erase", location); err != nil && chain.Classify(err).Reason != v1alpha1.ReasonBackupNotFound {
		return err
	}
	return nil
}

func objectKey(location string) string { return strings.TrimLeft(strings.TrimSpace(location), "/") }

type counter struct {
	writer io.Writer
	bytes  int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.writer.Write(p)
	c.bytes += int64(n)
	return n, err
}

type explained struct {
	reader  io.Reader
	explain func(error) error
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.reader.Read(p)
	if err != io.EOF { //nolint:errorlint // An error that wraps EOF is a broken connection, not the end of the file.
		err = e.explain(err)
	}
	return n, err
}
