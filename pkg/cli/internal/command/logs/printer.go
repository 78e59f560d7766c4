package logs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// auditPrefix begins each audit event, and no other line of an API server's.
var auditPrefix = []byte(`{"kind":"Event","apiVersion":"audit.k8s.io/`)

var errOutput = errors.New("cannot print the log")

// printer prints whole lines from any number of pods.
type printer struct {
	*options

	source   source
	cluster  *kube.Cluster
	streams  genericiooptions.IOStreams
	prefixed atomic.Bool
	lock     sync.Mutex
}

// wants leaves out an event that was cut short, which would stop a program that reads them.
func (p *printer) wants(line []byte) bool {
	event := p.source.name == apiServer && bytes.HasPrefix(line, auditPrefix)
	return event == p.audit && (!event || json.Valid(line))
}

func (p *printer) print(pod string, line []byte) error {
	prefix := ""
	if p.prefixed.Load() && !p.audit {
		prefix = "[" + terminal.Line(pod) + "] "
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if err := terminal.WriteData(p.streams.Out, fmt.Appendf(nil, "%s%s\n", prefix, line)); err != nil {
		return fmt.Errorf("%w: %w", errOutput, err)
	}
	return nil
}

func (p *printer) say(message string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	fmt.Fprintln(p.streams.ErrOut, terminal.Line(message))
}
