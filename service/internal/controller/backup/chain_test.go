package backup

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	bt "berth.dev/berth/service/internal/controller/backup/backuptest"
	"berth.dev/berth/service/internal/controller/backup/resource/upload"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/testenv"
)

const complete = "Complete Complete Ready, 1 files"

func writes(calls []string) []string {
	return slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return !strings.HasPrefix(call, "write") })
}

// checkFile compares the status with the file that it names, and returns that file's content.
func (s *simulation) checkFile() (header archive.Header, entries []archive.Entry) {
	s.t.Helper()
	status := s.Backup.Status
	file := s.Buckets.Files[status.Location]
	summary, err := archive.Read(bytes.NewReader(file), s.Buckets.Key(),
		func(h archive.Header) error { header = h; return nil },
		func(e archive.Entry) error { entries = append(entries, e); return nil })
	s.Must(err)
	testenv.Equal(s.t, "status", []any{summary.Checksum, int64(2), int64(len(file)), int64(bt.Revision), bt.ID, bt.Version},
		[]any{status.Checksum, status.Objects, status.Size, status.Revision, status.TenantID, status.Version})
	return header, entries
}

func TestLifeOfABackup(t *testing.T) {
	s := newSimulation(t)
	s.EditTenant(func(t *v1alpha1.TenantCluster) { t.Spec.Version = "not accepted" })
	s.converge()
	testenv.Equal(t, "state", complete, s.state())
	testenv.Equal(t, "writes", []string{"write finalizer", "write status", "write file", "write status"}, writes(s.calls))
	header, entries := s.checkFile()
	testenv.Equal(t, "header", []string{"simulated", bt.Version, "api.example.com", bt.ID}, []string{
		header.Store, header.Spec.Version, header.Endpoint.Host, header.Record.ID,
	})
	testenv.Equal(t, "the Event", archive.Entry{Key: []byte("/events/one"), Value: []byte("brief"), TTL: 60}, entries[0])

	s.calls = nil
	s.LoseKeyring()
	s.restart()
	s.converge()
	testenv.Equal(t, "calls of a converged pass", []string{"read *v1alpha1.TenantBackup"}, s.calls)

	s.delete()
	s.converge()
	testenv.Equal(t, "state", "gone, 1 files", s.state())
	testenv.Equal(t, "events", []string{"Normal Complete"}, s.events)
}

func TestPendingBackupSaysWhyAndGoesOn(t *testing.T) {
	s := newSimulation(t)
	s.Buckets.OpenErr, s.Store.Down = chain.Invalid(v1alpha1.ReasonSecretUnusable, "simulated"), true
	s.pass()
	testenv.Equal(t, "without a Secret", "Pending SecretUnusable Stalled, 0 files", s.state())
	s.calls = nil
	testenv.Equal(t, "it polls", true, s.pass())
	testenv.Equal(t, "writes of a poll", nil, writes(s.calls))

	s.Buckets.OpenErr = nil
	s.pass()
	testenv.Equal(t, "without a store", "Pending DataStoreUnavailable Reconciling, 0 files", s.state())
	s.Store.Down = false
	s.converge()
	testenv.Equal(t, "at last", complete, s.state())
}

func TestRestartRunsABackupAgain(t *testing.T) {
	s := newSimulation(t)
	s.work.uploads.(*jobstest.Inline[upload.Result]).Pending = true
	s.converge()
	testenv.Equal(t, "before", "Running Running Reconciling, 0 files", s.state())
	s.Buckets.Files = map[string][]byte{s.Backup.Status.Location: []byte("what the last operator left")}
	s.restart()
	s.converge()
	testenv.Equal(t, "after", complete, s.state())
	s.checkFile()
}

func TestFailureIsFinal(t *testing.T) {
	s := newSimulation(t)
	s.Buckets.Err = chain.Invalid(v1alpha1.ReasonBucketNotFound, "simulated")
	s.converge()
	s.Buckets.Err = nil
	s.setPolicy(v1alpha1.DeletionPolicyDelete)
	s.restart()
	s.converge()
	testenv.Equal(t, "state", "Failed BucketNotFound Stalled, 0 files", s.state())
	testenv.Equal(t, "events", []string{"Warning BucketNotFound"}, s.events)
}

func TestRetainLetsAStuckDeletionEnd(t *testing.T) {
	s := newSimulation(t)
	s.setPolicy(v1alpha1.DeletionPolicyDelete)
	s.converge()
	s.Buckets.Err = chain.Invalid(v1alpha1.ReasonAccessDenied, "simulated")
	s.delete()
	s.pass()
	s.calls, s.work.erasures.(*jobstest.Inline[struct{}]).Pending = nil, true
	s.pass()
	testenv.Equal(t, "writes while the next try runs", nil, writes(s.calls))
	testenv.Equal(t, "state", "Complete Terminating Stalled, 1 files", s.state())
	testenv.Equal(t, "message", "Simulated. To leave the file and let this backup go, set spec.deletionPolicy to Retain.",
		meta.FindStatusCondition(s.Backup.Status.Conditions, v1alpha1.ConditionReady).Message)

	s.setPolicy(v1alpha1.DeletionPolicyRetain)
	s.converge()
	testenv.Equal(t, "state", "gone, 1 files", s.state())
}

// life returns the calls of a creation and a deletion, of which the one numbered failing fails.
func life(t *testing.T, failing int, lost bool) []string {
	s := newSimulation(t)
	s.failing, s.lost = failing, lost
	s.setPolicy(v1alpha1.DeletionPolicyDelete)
	s.converge()
	testenv.Equal(t, "once created", complete, s.state())
	s.checkFile()
	s.delete()
	s.converge()
	testenv.Equal(t, "once deleted", "gone, 0 files", s.state())
	testenv.Equal(t, "the failing call was made", true, len(s.calls) >= failing)
	return s.calls
}

func TestEachCallOfACreationAndADeletionFails(t *testing.T) {
	for i, call := range life(t, 0, false) {
		t.Run(call, func(t *testing.T) { life(t, i+1, false) })
		if strings.HasPrefix(call, "write") {
			t.Run(call+" loses its answer", func(t *testing.T) { life(t, i+1, true) })
		}
	}
}
