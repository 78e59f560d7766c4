package change

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const suffixLength = 5

// TaskName names a backup or restore by its tenant and time. It leaves room for Start's suffix.
func TaskName(tenant string, now time.Time) string {
	stamp := now.UTC().Format("-20060102-150405")
	room := validation.DNS1123SubdomainMaxLength - len(stamp) - len("-") - suffixLength
	return strings.TrimRight(tenant[:min(len(tenant), room)], ".-") + stamp
}

// Task is a TenantBackup or a TenantRestore.
type Task struct {
	Cluster *kube.Cluster
	Kind    schema.GroupVersionKind
	Object  client.Object
}

// TaskState is what a backup and a restore report. A backup has no step.
type TaskState struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		v1alpha1.TaskStatus `json:",inline"`

		Step string `json:"step"`
	} `json:"status"`
}

// GetConditions returns those of the status.
func (s *TaskState) GetConditions() []metav1.Condition { return s.Status.Conditions }

// Start creates the object. If its name is taken and the user did not choose it, it gets a suffix.
func (t Task) Start(ctx context.Context, chosenName bool) error {
	t.Object.SetNamespace(t.Cluster.Namespace)
	err := t.Cluster.Create(ctx, t.Object)
	if apierrors.IsAlreadyExists(err) && !chosenName {
		t.Object.SetName(t.Object.GetName() + "-" + rand.String(suffixLength))
		err = t.Cluster.Create(ctx, t.Object)
	}
	if apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("%s already exists in namespace %q; choose another name, or see it with: %s", t, t.Cluster.Namespace, t.Kubectl("describe"))
	}
	return t.Cluster.Explain(err)
}

// String gives the kind and the name.
func (t Task) String() string { return fmt.Sprintf("%s %q", t.Kind.Kind, t.Object.GetName()) }

// Kubectl returns a line that runs a kubectl command on the object.
func (t Task) Kubectl(command string, args ...string) string {
	return t.Cluster.Kubectl(append([]string{command, strings.ToLower(t.Kind.Kind), t.Object.GetName(), "-n", t.Object.GetNamespace()}, args...)...)
}

// Wait returns once the phase is Complete. Every error that leaves the task open says how to end it.
func (t Task) Wait(ctx context.Context, c *Command) (*TaskState, error) {
	over := false
	state, err := (&watch[TaskState]{
		Command: c, cluster: t.Cluster, kind: t.Kind, object: t.Object,
		goal:        t.String() + " to complete",
		interrupted: "follow it with: " + t.Kubectl("get", "-w"),
		late:        "See more with: " + t.Kubectl("describe"),
		judge: func(now *TaskState) (Step, error) {
			over = now == nil || now.DeletionTimestamp != nil || now.Status.Finished()
			return t.judge(now)
		},
	}).run(ctx, hintAfter)
	if err != nil && !over {
		when := "once nothing holds it up"
		if t.Kind == kube.RestoreKind {
			when = "if nothing holds it up within an hour of its creation"
		}
		err = fmt.Errorf("%w\nThe %s stays, and goes on by itself %s. If it should not, run: %s", err, t.Kind.Kind, when, t.Kubectl("delete"))
	}
	return state, err
}

func (t Task) judge(now *TaskState) (Step, error) {
	if now != nil && now.Status.Phase == v1alpha1.TaskComplete {
		return Step{Done: true}, nil
	}
	if now == nil || now.DeletionTimestamp != nil {
		return Step{}, fmt.Errorf("%s was deleted before it was complete", t)
	}
	ready, stalled := tenantstate.Condition(now, v1alpha1.ConditionReady), tenantstate.Condition(now, v1alpha1.ConditionStalled)
	paused := tenantstate.Condition(now, v1alpha1.ConditionPaused)
	switch {
	case now.Status.Phase == v1alpha1.TaskFailed:
		return Step{}, fmt.Errorf("%s failed (%s): %s", t, terminal.Line(ready.Reason), terminal.Line(ready.Message))
	case paused.Status == metav1.ConditionTrue:
		return Step{Message: fmt.Sprintf("The %s is paused. %s", t.Kind.Kind, paused.Message)}, nil
	case stalled.Status == metav1.ConditionTrue && stalled.ObservedGeneration == now.Generation:
		return Step{}, fmt.Errorf("%s has stalled (%s): %s", t, terminal.Line(stalled.Reason), terminal.Line(stalled.Message))
	case now.Status.Step != "":
		return Step{Message: now.Status.Step + ": " + ready.Message}, nil
	}
	return Step{Unseen: len(now.Status.Conditions) == 0, Message: ready.Message}, nil
}
