package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// reader reads one pod's log. Each read takes up where the one before has stopped.
type reader struct {
	*printer

	pod *corev1.Pod
	// last is the time of the newest line that was read.
	last time.Time
}

// printPresent prints what the log holds now.
func (r *reader) printPresent(ctx context.Context) error {
	switch status := r.source.status(r.pod); {
	case !r.source.started(r.pod):
		reason := cmp.Or(cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{}).Reason, string(r.pod.Status.Phase), "Pending")
		return fmt.Errorf("pod %s has not started %s (%s); wait for it with --follow", r.pod.Name, r.source.name, reason)
	case r.previous && status.LastTerminationState.Terminated == nil:
		return fmt.Errorf("pod %s has not restarted %s, so there is no earlier log; leave out --previous", r.pod.Name, r.source.name)
	case r.tail < 0:
		return r.read(ctx, corev1.PodLogOptions{}, r.printLine)
	}
	// The server would count the lines that are left out too. It sends at least one, whose time says where to go on.
	var options corev1.PodLogOptions
	if !r.source.audited || r.tail == 0 {
		options.TailLines = new(max(r.tail, 1))
	}
	var lines [][]byte
	err := r.read(ctx, options, func(line []byte) error {
		if lines = append(lines, line); int64(len(lines)) > r.tail {
			lines = lines[1:]
		}
		return nil
	})
	for _, line := range lines {
		if err := r.printLine(line); err != nil {
			return err
		}
	}
	return err
}

func (r *reader) printLine(line []byte) error { return r.print(r.pod.Name, line) }

// read hands each new line that is wanted to take.
func (r *reader) read(ctx context.Context, options corev1.PodLogOptions, take func(line []byte) error) error {
	options.Container, options.Previous, options.Timestamps = r.source.container, r.previous, true
	seen := r.last
	if !seen.IsZero() {
		options.SinceTime = new(metav1.NewTime(seen))
	} else if r.since > 0 {
		options.SinceSeconds = new(int64(r.since / time.Second))
	}
	stream, err := r.cluster.Log(ctx, r.pod, &options)
	if err != nil {
		return fmt.Errorf("cannot read the log of pod %s: %w", r.pod.Name, r.cluster.Explain(err))
	}
	defer func() { _ = stream.Close() }() // Nothing was written to it.
	for lines := bufio.NewReader(stream); ; {
		text, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("the log of pod %s broke off: %w", r.pod.Name, err)
		} else if len(text) == 0 {
			return nil
		}
		at, line := split(text)
		if at.After(r.last) {
			r.last = at
		}
		// The server goes by whole seconds, so it repeats some lines.
		if (at.IsZero() || at.After(seen)) && r.wants(line) {
			if err := take(line); err != nil {
				return err
			}
		}
	}
}

// split takes off the time that the server puts before a line. The kubelet's own messages have none.
func split(text []byte) (time.Time, []byte) {
	text = bytes.TrimSuffix(text, []byte("\n"))
	stamp, line, _ := bytes.Cut(text, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return time.Time{}, text
	}
	return at, line
}
