package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// What an [S3] accepts, and what the Secrets of [S3.Destination] hold. There each value ends in a newline.
const (
	S3Bucket    = "backups"
	S3AccessKey = "berth-test"
	S3SecretKey = "a&b@c/d$e+simulated"
	BackupKey   = "a backup key & @ / $ for tests"
)

// S3 is a real S3 server, rclone, that checks signatures. It has the bucket [S3Bucket].
type S3 struct {
	// Endpoint is its URL, on [TestAddress].
	Endpoint string
	// Dir has a folder for each bucket.
	Dir string

	address string
	stop    func()
}

// StartS3 starts a server that ends with the test.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", TestAddress+":0")
	Must(t, err)
	s := &S3{address: listener.Addr().String(), Endpoint: "http://" + listener.Addr().String(), Dir: t.TempDir()}
	Must(t, errors.Join(listener.Close(), os.Mkdir(filepath.Join(s.Dir, S3Bucket), 0o700)))
	s.Start(t)
	t.Cleanup(s.Stop)
	return s
}

// Start runs a stopped server again, with its files and address. That may be on a new sandbox.
func (s *S3) Start(t testing.TB) {
	t.Helper()
	rclone, err := program.Rclone(t.Context())
	Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	// With so short a cache of folders, it sees what a test does to a file. With none, it spins.
	server := exec.CommandContext(ctx, rclone, "serve", "s3", s.Dir, "--addr", s.address, "--config", os.DevNull, "--dir-cache-time", "20ms")
	server.Env = []string{"HOME=" + t.TempDir(), fmt.Sprintf(`RCLONE_AUTH_KEY="%s,%s"`, S3AccessKey, S3SecretKey)}
	s.stop = func() {
		cancel()
		_ = server.Wait() // It reports only that it was killed.
	}
	Must(t, server.Start())
	Eventually(t, "the S3 server", func() error {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Stop ends the server, and keeps its files.
func (s *S3) Stop() { s.stop() }

// Destination makes the Secrets "s3" and "backup-key" in a namespace that lacks them, and returns a destination that uses them.
func (s *S3) Destination(t testing.TB, namespace string) v1alpha1.Destination {
	t.Helper()
	for name, data := range map[string]map[string]string{
		"s3":         {"AWS_ACCESS_KEY_ID": S3AccessKey + "\n", "AWS_SECRET_ACCESS_KEY": S3SecretKey + "\n"},
		"backup-key": {"key": BackupKey + "\n"},
	} {
		Must(t, client.IgnoreAlreadyExists(Management.Create(t.Context(), &corev1.Secret{ObjectMeta: Named(namespace, name), StringData: data})))
	}
	return v1alpha1.Destination{
		S3:                   v1alpha1.S3{Endpoint: s.Endpoint, Bucket: S3Bucket, Prefix: "berth", CredentialsSecretName: "s3"},
		EncryptionSecretName: "backup-key",
	}
}

// Path is the file that holds a location of [S3Bucket].
func (s *S3) Path(location string) string { return filepath.Join(s.Dir, S3Bucket, location) }

// Locations lists what [S3Bucket] holds, in order.
func (s *S3) Locations(t testing.TB) (locations []string) {
	t.Helper()
	Must(t, fs.WalkDir(os.DirFS(s.Path("")), ".", func(location string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			locations = append(locations, location)
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil // The server removes folders that become empty.
		}
		return err
	}))
	return locations
}
