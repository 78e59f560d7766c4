package selection

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// run starts the change on all tenants before it waits for any, and goes on past those that fail.
func (c *command) run(ctx context.Context, tenants []Tenant) error {
	if c.Export {
		return c.export(ctx, tenants)
	}
	failures := make([]error, len(tenants))
	if err := c.agree(ctx, tenants, failures); err != nil {
		return err
	}
	for i, t := range tenants {
		if failures[i] != nil {
			continue
		}
		if failures[i] = t.Cluster.Explain(ctx.Err()); failures[i] == nil {
			failures[i] = c.Start(ctx, t)
		}
		if failures[i] != nil {
			fmt.Fprint(c.ErrOut, failure(t, failures[i]))
		}
	}
	if c.Wait {
		c.await(ctx, tenants, failures)
	}

	var failed []string
	for i, t := range tenants {
		if failures[i] != nil {
			failed = append(failed, label(t))
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %s failed, for the reasons above: %s", len(failed), count(len(tenants)), excerpt.Of(strings.Join(failed, ", "), 1000))
	}
	return nil
}

func (c *command) export(ctx context.Context, tenants []Tenant) error {
	for _, t := range tenants {
		if err := c.Start(ctx, t); err != nil {
			return err
		}
		fmt.Fprintln(c.Out, "---")
	}
	return nil
}

// agree lists the tenants, notes in failures those that cannot be changed, and asks about the others.
func (c *command) agree(ctx context.Context, tenants []Tenant, failures []error) error {
	var listed []string
	for i, t := range tenants {
		var note string
		if note, failures[i] = c.Check(t); failures[i] != nil {
			fmt.Fprint(c.ErrOut, failure(t, failures[i]))
		} else {
			listed = append(listed, strings.TrimSuffix(label(t)+": "+terminal.Line(note), ": "))
		}
	}
	if len(listed) == 0 {
		return nil
	}
	c.Sayf("To be %s:\n  %s", c.Done, strings.Join(listed, "\n  "))
	return c.Consent.Ask(ctx, fmt.Sprintf("%s %s?", c.Verb, count(len(listed))), "nothing was "+c.Done)
}

// await waits for all at once, so that --timeout holds for the whole.
func (c *command) await(ctx context.Context, tenants []Tenant, failures []error) {
	var waits sync.WaitGroup
	var lock sync.Mutex
	for i, t := range tenants {
		if failures[i] != nil {
			continue
		}
		progress := *c.Command
		progress.ErrOut = labelled{lock: &lock, out: c.ErrOut, label: label(t)}
		waits.Go(func() {
			if failures[i] = c.Await(ctx, &progress, t); failures[i] != nil {
				lock.Lock()
				defer lock.Unlock()
				fmt.Fprint(c.ErrOut, failure(t, failures[i]))
			}
		})
	}
	waits.Wait()
}

func label(t Tenant) string { return terminal.Line(t.Namespace + "/" + t.Name) }

func failure(t Tenant, err error) string {
	return label(t) + ": Error: " + strings.ReplaceAll(terminal.Block(err.Error()), "\n", "\n  ") + "\n"
}

// labelled puts a tenant's name before each message of its wait.
type labelled struct {
	lock  *sync.Mutex
	out   io.Writer
	label string
}

func (l labelled) Write(message []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	_, err := fmt.Fprintf(l.out, "%s: %s", l.label, strings.TrimLeft(string(message), " "))
	return len(message), err
}
