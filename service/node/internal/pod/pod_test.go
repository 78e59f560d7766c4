package pod

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/atomicfile"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/testenv"
)

func TestWatchSecretTellsOfEachVersion(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		testenv.Must(t, atomicfile.Write(filepath.Join(dir, name), strings.NewReader(text), 0o600))
	}
	write(nodeprotocol.ConfigKey, `{"name": "a-0", "aFieldOfALaterRelease": 1}`)
	var seen []string
	err := WatchSecret(t.Context(), dir, func(settings Settings) error {
		if seen = append(seen, settings.Config.Name+" "+settings.Join.Token); len(seen) == 1 {
			write(agentprotocol.JoinKey, `{"token": "secret"}`)
		} else {
			write(agentprotocol.JoinKey, `{"token": secret}`)
		}
		return nil
	})
	testenv.Equal(t, "versions", []string{"a-0 ", "a-0 secret"}, seen)
	testenv.Equal(t, "the error", "join.v1.json of the node's Secret is not as Berth wrote it", fmt.Sprint(err))
}

func TestADiskHasOneUser(t *testing.T) {
	dir := t.TempDir()
	first, err := LockDisk(t.Context(), dir)
	testenv.Must(t, err)
	ended, end := context.WithCancel(t.Context())
	end()
	_, err = LockDisk(ended, dir)
	testenv.Equal(t, "a second waits", true, errors.Is(err, context.Canceled))
	testenv.Must(t, first.Close())
	second, err := LockDisk(ended, dir)
	testenv.Must(t, err)
	testenv.Must(t, second.Close())
}
