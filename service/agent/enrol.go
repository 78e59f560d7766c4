package agent

import (
	"context"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"

	"berth.dev/berth/flag"
	"berth.dev/berth/service/agent/internal/link"
	"berth.dev/berth/service/agent/internal/machine"
	"berth.dev/berth/service/agent/internal/state"
)

// enrol can be run again with the same line after it was cut off.
func enrol(ctx context.Context, settings flag.Agent, self *machine.Machine, store *state.Store, out io.Writer) error {
	invited, err := link.Invited(settings.Token)
	if err != nil {
		return err
	}
	invited.Server, invited.ServerName, invited.CA = settings.Server, settings.ServerName, string(settings.CA)
	if err := self.CheckSystemd(); err != nil {
		return err
	}
	known := store.Get()
	if foreign := self.Foreign(); foreign != "" && known.Stay.ClaimID == "" {
		return errors.New("the machine was not enrolled: " + foreign)
	}
	switch same := known.Identity.Namespace == invited.Namespace && known.Identity.ID == invited.ID; {
	case known.Identity.Token != "" && (!same || self.AgentRuns(ctx)):
		return fmt.Errorf("this machine is already enrolled, as Host %s/%s; to enrol it anew, delete that Host and run: berth agent --uninstall",
			known.Identity.Namespace, known.Identity.Host)
	case known.Identity.Token == "":
		fmt.Fprintf(out, "Enrolling with %s.\n", settings.Server)
		if err := exchange(ctx, invited, store); err != nil {
			return err
		}
	}
	if err := self.InstallAgent(ctx); err != nil {
		return fmt.Errorf("the machine is enrolled, but its agent does not run: %w; mend that, and run the line again", err)
	}
	identity := store.Get().Identity
	fmt.Fprintf(out, "This machine is Host %s/%s. Follow its agent with: journalctl -fu berth-agent\n", identity.Namespace, identity.Host)
	_, failed := self.Inspect(ctx)
	for _, check := range failed {
		fmt.Fprintf(out, "Warning: check %s fails: %s. Until it passes, or spec.ignoreChecks names it, no pool takes the host.\n", check.Name, check.Message)
	}
	return nil
}

// exchange stores the key before it offers it, since the operator answers no second one.
func exchange(ctx context.Context, invited state.Identity, store *state.Store) error {
	key, err := age.ParseX25519Identity(store.Get().EnrolmentKey)
	if err != nil {
		if key, err = age.GenerateX25519Identity(); err != nil {
			return err
		}
		if err := store.Update(func(s *state.State) { s.EnrolmentKey = key.String() }); err != nil {
			return err
		}
	}
	api, err := link.Dial(func() state.Identity { return invited })
	if err != nil {
		return err
	}
	credential, err := api.Enrol(ctx, key)
	if err != nil {
		return err
	}
	return store.Update(func(s *state.State) {
		s.Identity, s.EnrolmentKey = invited, ""
		s.Identity.Host, s.Identity.Token = credential.Host, credential.Token
	})
}

func uninstall(ctx context.Context, self *machine.Machine, out io.Writer) error {
	if err := self.StopAgent(ctx); err != nil {
		return err
	}
	// Only now is the state final.
	store, err := state.Open(machine.StateDir)
	if err != nil {
		return err
	}
	if stay := store.Get().Stay; stay.ClaimID != "" {
		fmt.Fprintln(out, "Resetting the machine.")
		if err := self.Reset(ctx, stay.Before); err != nil {
			return fmt.Errorf("the agent is stopped, but the machine is not reset: %w", err)
		}
	}
	if err := self.RemoveAgent(ctx); err != nil {
		return err
	}
	fmt.Fprintln(out, "No agent is installed now; its programs stay in /usr/local/bin. If its Host still exists, delete it.")
	return nil
}
