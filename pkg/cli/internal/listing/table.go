package listing

import (
	"fmt"
	"io"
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
	if p.shown == nil {
		p.shown = map[types.UID]string{}
	}
	for _, change := range changes {
		object := change.Object
		ageless, err := p.kind.Row(change, "")
		if err != nil {
			return err
		}
		if p.withHeader {
			p.withHeader = false
			fmt.Fprintln(p.out, p.line("NAMESPACE", p.kind.Header))
		}
		if line := p.line("", ageless); line != p.shown[object.GetUID()] {
			p.shown[object.GetUID()] = line
			row, _ := p.kind.Row(change, terminal.Age(object.GetCreationTimestamp().Time, time.Now()))
			fmt.Fprintln(p.out, p.line(object.GetNamespace(), row))
		}
		if change.Gone {
			delete(p.shown, object.GetUID())
		}
	}
	return p.out.Flush()
}

func (p *table) line(namespace string, row Row) string {
	var cells []string
	if p.withNamespace {
		cells = append(cells, namespace)
	}
	cells = append(cells, row.Always...)
	if p.wide {
		cells = append(cells, row.Wide...)
	}
	for i := range cells {
		cells[i] = terminal.Cell(cells[i])
	}
	return strings.Join(cells, "\t")
}
