package listing

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// table prints a row for each object.
type table struct {
	// out aligns columns, and keeps their widths from one flush to the next.
	out interface {
		io.Writer
		Flush() error
	}
	kind                            Kind
	withHeader, withNamespace, wide bool
	// labels are the keys of those that get a column.
	labels []string
	// prepare, if set, is called before each batch.
	prepare    func([]kube.Change)
	withSparse bool

	// shown holds each object's last row without its age, so that a watch repeats none.
	shown map[types.UID]string
}

func (p *table) list(items []unstructured.Unstructured) error {
	changes := make([]kube.Change, len(items))
	for i := range items {
		changes[i].Object = &items[i]
	}
	return p.changes(changes)
}

func (p *table) changes(changes []kube.Change) error {
	if p.prepare != nil {
		p.prepare(changes)
	}
	if p.shown == nil && len(changes) > 0 {
		p.shown, p.withSparse = map[types.UID]string{}, len(p.kind.Header.Sparse) > 0 && slices.ContainsFunc(changes, p.hasSparse)
	}
	for _, change := range changes {
		object := change.Object
		label := func(key string) string { return object.GetLabels()[key] }
		ageless, err := p.kind.Row(change, "")
		if err != nil {
			return err
		}
		if p.withHeader {
			p.withHeader = false
			fmt.Fprintln(p.out, p.line("NAMESPACE", p.kind.Header, heading))
		}
		if line := p.line("", ageless, label); line != p.shown[object.GetUID()] {
			p.shown[object.GetUID()] = line
			row, _ := p.kind.Row(change, terminal.Age(object.GetCreationTimestamp().Time, time.Now()))
			fmt.Fprintln(p.out, p.line(object.GetNamespace(), row, label))
		}
		if change.Gone {
			delete(p.shown, object.GetUID())
		}
	}
	return p.out.Flush()
}

func (p *table) hasSparse(change kube.Change) bool {
	row, _ := p.kind.Row(change, "") // Printing it reports the error.
	return strings.Join(row.Sparse, "") != ""
}

// heading names a label's column as kubectl does.
func heading(key string) string { return strings.ToUpper(path.Base(key)) }

func (p *table) line(namespace string, row Row, label func(key string) string) string {
	var cells []string
	if p.withNamespace {
		cells = append(cells, namespace)
	}
	cells = append(cells, row.Always...)
	if p.withSparse {
		cells = append(cells, row.Sparse...)
	}
	if p.wide {
		cells = append(cells, row.Wide...)
	}
	for _, key := range p.labels {
		cells = append(cells, label(key))
	}
	for i := range cells {
		cells[i] = terminal.Cell(cells[i])
	}
	return strings.Join(cells, "\t")
}
