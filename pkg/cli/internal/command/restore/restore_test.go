package restore

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const (
	name    = "demo-20300102-030405"
	creates = "No tenant has that name, so the restore creates one.\n"
	start   = "Restoring tenant \"demo\" in namespace \"team\" from backup \"good\".\n"
	follow  = "Follow it with: kubectl get tenantrestore " + name + " -n team -w\n"
	bucket  = " --bucket b --credentials-secret s3 --encryption-secret key"
)

// typing returns the command on a terminal at which the user answers, or on none if answer is empty.
func typing(answer string) func(genericiooptions.IOStreams) *cobra.Command {
	return func(streams genericiooptions.IOStreams) *cobra.Command {
		streams.In = strings.NewReader(answer)
		return newCommand(streams, answer != "", func() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) })
	}
}

func newServer(t *testing.T, edits ...func(*v1alpha1.TenantCluster)) *kubetest.Server {
	t.Helper()
	return kubetest.NewServer(t, kubetest.Tenant(edits...),
		kubetest.Object("berth.dev/v1alpha1", "TenantBackup", "namespace: team, name: good", "spec: {clusterName: demo}\nstatus: {phase: Complete}"),
		kubetest.Object("berth.dev/v1alpha1", "TenantBackup", "namespace: team, name: bad", "spec: {clusterName: demo}\nstatus: {phase: Failed}"))
}

func TestWait(t *testing.T) {
	status := func(text string) kubetest.Step { return kubetest.Status("tenantrestores", text) }
	step := func(step, message string) kubetest.Step {
		return status("phase: Running, step: " + step + `, conditions: [{type: Ready, status: "False", message: ` + message + "}]")
	}
	for _, tc := range []struct {
		name   string
		script []kubetest.Step
		want   kubetest.Result
	}{
		{"complete", []kubetest.Step{step("Verifying", "Reading."), step("Copying", "Writing."), status("phase: Complete, objects: 7")}, kubetest.Result{
			Progress: start + "  Verifying: Reading.\n  Copying: Writing.\nTenant \"demo\" is restored, with 7 objects.\n" +
				"To take this back, run: berth restore demo -n team --undo\n",
		}},
		{"failed", []kubetest.Step{status(`phase: Failed, conditions: [{type: Ready, status: "False", reason: BackupDamaged, message: Cut off.}]`)}, kubetest.Result{
			Progress: start, Err: `TenantRestore "` + name + `" failed (BackupDamaged): Cut off.`,
		}},
		{"stalled", []kubetest.Step{status(`conditions: [{type: Stalled, status: "True", reason: WrongKey, message: Not its key., observedGeneration: 1}]`)},
			kubetest.Result{
				Progress: start, Err: `TenantRestore "` + name + "\" has stalled (WrongKey): Not its key.\n" +
					"The TenantRestore stays, and goes on by itself if nothing holds it up within an hour of its creation. If it should not, run: kubectl delete " +
					"tenantrestore " + name + " -n team",
			}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t)
			server.Script = tc.script
			if diff := cmp.Diff(tc.want, server.Run(typing(""), "demo", "--from", "good", "--yes")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatIsCreated(t *testing.T) {
	const (
		help     = "\nRun 'berth restore --help' for usage"
		list     = " with: kubectl get tenantbackups -n team"
		question = `Replace the data of tenant "demo" in namespace "team" with backup "good"? What it holds now is kept for the grace period. [y/N] `
		needs    = "restore needs --from, the name of a TenantBackup, or else --undo, or --location with --bucket, --credentials-secret and --encryption-secret" +
			help
	)
	type specs = []v1alpha1.TenantRestoreSpec
	plain, started := specs{{ClusterName: "demo", BackupName: "good"}}, kubetest.Result{Progress: start + follow}
	for _, tc := range []struct {
		name, args, answer string
		want               kubetest.Result
		created            specs
	}{
		{"no terminal", "demo --from good", "", kubetest.Result{
			Err: `tenant "demo" was not restored, since there is no terminal to ask on; add --yes to agree to this: ` + strings.TrimSuffix(question, " [y/N] "),
		}, nil},
		{"undone", "demo --undo --yes", "", kubetest.Result{
			Progress: strings.Replace(start, `backup "good"`, "the data that its last restore replaced", 1) + follow,
		}, specs{{ClusterName: "demo", Undo: &v1alpha1.Undo{}}}},
		{"an earlier one undone", "demo --undo --kept /id/1 --yes", "", kubetest.Result{
			Progress: strings.Replace(start, `backup "good"`, `the data that is kept under "/id/1"`, 1) + follow,
		}, specs{{ClusterName: "demo", Undo: &v1alpha1.Undo{Prefix: "/id/1"}}}},
		{"an undo needs its tenant", "gone --undo", "", kubetest.Result{
			Err: `tenant "gone" not found in namespace "team"; if it was deleted, first run: berth undelete gone -n team`,
		}, nil},
		{"a quota", "demo --from good --quota 2Gi -y", "", started, specs{{ClusterName: "demo", BackupName: "good", Quota: new(resource.MustParse("2Gi"))}}},
		{"not a quota", "demo --from good --quota much", "", kubetest.Result{Err: `--quota "much" is not a size such as 2Gi` + help}, nil},
		{"an undo takes no backup", "demo --undo --from good", "", kubetest.Result{Err: "--undo cannot be combined with the flags that name a backup" + help}, nil},
		{"another tenant's, knowingly", "demo --from good --from-id abc -y", "", started, specs{{ClusterName: "demo", BackupName: "good", BackupTenantID: "abc"}}},
		{"agreed", "demo --from good", "y\n", kubetest.Result{Progress: question + start + follow}, plain},
		{"declined", "demo --from good", "\n", kubetest.Result{Progress: question, Err: `tenant "demo" was not restored`}, nil},
		{"not asked", "demo --from good --yes", "n\n", started, plain},
		{
			"as kubectl names it", "demo --from tenantbackup.berth.dev/Good --datastore Big -y", "", started, specs{
				{ClusterName: "demo", BackupName: "good", DataStoreName: "big"},
			},
		},
		{"a new tenant loses nothing", "copy --from good --data-store big", "n\n", kubetest.Result{
			Progress: "Restoring tenant \"copy\" in namespace \"team\" from backup \"good\" of tenant \"demo\".\n" + creates +
				strings.Replace(follow, "demo", "copy", 1),
		}, specs{{ClusterName: "copy", BackupName: "good", DataStoreName: "big", CreateOnly: true}}},
		{"from the bucket", "demo -y --location a/B" + bucket, "", kubetest.Result{
			Progress: "Restoring tenant \"demo\" in namespace \"team\" from \"a/B\" in bucket \"b\".\n" + follow,
		}, specs{{ClusterName: "demo", Source: &v1alpha1.BackupSource{
			Location: "a/B", Destination: v1alpha1.Destination{S3: v1alpha1.S3{Bucket: "b", CredentialsSecretName: "s3"}, EncryptionSecretName: "key"},
		}}}},
		{"exported", "demo --from absent --export -n other", "n\n", kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantRestore\nmetadata:\n  name: " + name +
				"\n  namespace: other\nspec:\n  backupName: absent\n  clusterName: demo\n",
		}, nil},
		{"no such backup", "demo --from absent", "", kubetest.Result{
			Err: `backup "absent" not found in namespace "team"; give --location if only the bucket is left, or list the backups` + list,
		}, nil},
		{"a failed backup", "demo --from bad", "", kubetest.Result{Err: `backup "bad" failed, so it cannot be restored; list the others` + list}, nil},
		{"no source", "demo", "", kubetest.Result{Err: needs}, nil},
		{"no bucket", "demo --location a", "", kubetest.Result{Err: needs}, nil},
		{"no location", "demo" + bucket, "", kubetest.Result{Err: needs}, nil},
		{"two sources", "demo --from good --bucket b", "", kubetest.Result{
			Err: "--from cannot be combined with --location or a bucket's flags; the TenantBackup says where it is" + help,
		}, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t)
			got := server.Run(typing(tc.answer), strings.Fields(tc.args+" --wait=false")...)
			var created specs
			for _, raw := range server.Objects("tenantrestores") {
				r, err := kube.Decode[v1alpha1.TenantRestore](raw)
				if err != nil {
					t.Fatal(err)
				}
				created = append(created, r.Spec)
			}
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.created, created); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAPausedTenant(t *testing.T) {
	got := newServer(t, kubetest.Annotation(v1alpha1.PausedAnnotation, "true")).Run(typing(""), "demo", "--from=good", "--yes", "--wait=false")
	if diff := cmp.Diff(kubetest.Result{Progress: start + "The tenant is paused, and goes on after: berth resume demo -n team\n" + follow}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAProtectedTenant(t *testing.T) {
	server := newServer(t, func(tenant *v1alpha1.TenantCluster) { tenant.Spec.DeletionProtection = true })
	got := server.Run(typing(""), "demo", "--from=good", "--yes")
	if !strings.HasPrefix(got.Err, `tenant "demo" is protected by spec.deletionProtection`) || len(server.Objects("tenantrestores")) > 0 {
		t.Errorf("the restore was not refused: %+v", got)
	}
}
