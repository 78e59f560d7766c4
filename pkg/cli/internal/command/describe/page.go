package describe

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/cli/internal/terminal"
)

// page collects the sections of a description.
type page struct {
	text    *bytes.Buffer
	palette terminal.Palette
	now     time.Time
}

// section writes a title and its rows, or <none>.
func (p page) section(title string, rows [][]string) {
	if len(rows) == 0 {
		fmt.Fprintf(p.text, "\n%s: <none>\n", title)
		return
	}
	fmt.Fprintf(p.text, "\n%s:\n", title)
	p.columns("  ", rows)
}

// columns aligns rows whose cells are already safe to print.
func (p page) columns(indent string, rows [][]string) {
	writer := tabwriter.NewWriter(p.text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(writer, indent+strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = writer.Flush() // A bytes.Buffer takes every write.
}

func (p page) moment(then time.Time) string {
	return fmt.Sprintf("%s (%s ago)", terminal.Time(then), terminal.Age(then, p.now))
}

// date is moment for a time that may be unset or still to come.
func (p page) date(then *metav1.Time) string {
	switch {
	case then == nil:
		return ""
	case then.After(p.now):
		return fmt.Sprintf("%s (in %s)", terminal.Time(then.Time), terminal.Age(p.now, then.Time))
	}
	return p.moment(then.Time)
}
