package archive

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

const (
	testKey    = "a key for tests & nothing else"
	headerLine = `{"kind":"berth-backup","format":1}` + "\n"
)

type backup struct {
	Header  Header
	Entries []Entry
}

// sample is what testdata/format-1.berth holds.
func sample() backup {
	return backup{
		Header: Header{
			Format: 1, Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Store: "cdf818194e3a8c32-2", Revision: 5_000_000,
			Record: tenantrecord.Description{
				Format: 1, Namespace: "team", Name: "demo", ID: "abcdefghijkl",
				Data: placement.Data{DataStore: "default", Prefix: "/abcdefghijkl/1", Version: "v1.34.3", Network: v1alpha1.Network{DNSDomain: "cluster.local"}},
			},
			Keys:     pki.Bundle{"ca.crt": []byte("a simulated certificate")},
			Spec:     v1alpha1.TenantClusterSpec{Version: "v1.34.3", DeletionPolicy: v1alpha1.DeletionPolicyRetain},
			Endpoint: v1alpha1.EndpointStatus{Host: "api.example.com", Port: 30443},
			Tunnel:   v1alpha1.TunnelStatus{Needed: true, Port: 30132},
		},
		Entries: []Entry{
			{Key: []byte("/configmaps/default/<é>\n"), Value: []byte("k8s\x00\xff\n")},
			{Key: []byte("/empty")},
			{Key: []byte("/events/default/one"), Value: []byte("brief"), TTL: 3600},
			{Key: []byte("/\xff"), Value: []byte("a key that is not UTF-8")},
		},
	}
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t fataler, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (b backup) each(add func(Entry) error) error {
	for _, entry := range b.Entries {
		if err := add(entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *backup) start(header Header) error { b.Header = header; return nil }
func (b *backup) visit(entry Entry) error   { b.Entries = append(b.Entries, entry); return nil }

func (b backup) lines(t fataler) string {
	var lines strings.Builder
	_, err := writeLines(&lines, b.Header, b.each)
	must(t, err)
	return lines.String()
}

func read(file []byte) (got backup, summary Summary, err error) {
	summary, err = Read(bytes.NewReader(file), testKey, got.start, got.visit)
	return got, summary, err
}

// reason returns that of an invalid error, and else what is wrong with err.
func reason(err error) string {
	if classed := chain.Classify(err); classed != nil && classed.Class == chain.ClassInvalid {
		return classed.Reason
	}
	return fmt.Sprintf("not an invalid error: %v", err)
}

// ended adds the right last line.
func ended(lines string) string {
	return fmt.Sprintf("%s{\"objects\":%d,\"sha256\":\"%x\"}\n", lines, strings.Count(lines, "\n")-1, sha256.Sum256([]byte(lines)))
}

func through(t fataler, content string, wrap func(io.Writer) (io.WriteCloser, error)) []byte {
	var out bytes.Buffer
	w, err := wrap(&out)
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err)
	must(t, w.Close())
	return out.Bytes()
}

func zip(t fataler, lines string) string {
	return string(through(t, lines, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) }))
}

// seal encrypts with the least work factor, so that a test can afford thousands of reads.
func seal(t fataler, content string) []byte {
	recipient, err := age.NewScryptRecipient(testKey)
	must(t, err)
	recipient.SetWorkFactor(1)
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) { return age.Encrypt(w, recipient) })
}
