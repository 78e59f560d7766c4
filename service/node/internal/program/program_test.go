package program

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"berth.dev/berth/service/internal/testenv"
)

func TestAProgramThatKeepsFailingEndsWithItsLastWords(t *testing.T) {
	var output strings.Builder
	err := NewDaemon("sh", "-c", "echo starting; echo bad setting; exit 3").Run(t.Context(), &output)
	testenv.Says(t, fmt.Sprint(err), "exit status 3): bad setting")
	testenv.Equal(t, "starts", maxQuickExits, strings.Count(output.String(), "starting"))
}

func TestARestartIsNoFailure(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	daemon, ended := NewDaemon("sh", "-c", "echo started; exec sleep 1000"), make(chan error)
	read, write := io.Pipe()
	go func() { ended <- daemon.Run(ctx, write) }()
	lines := bufio.NewScanner(read)
	for range maxQuickExits + 1 {
		lines.Scan()
		testenv.Must(t, daemon.Restart(ctx))
	}
	lines.Scan()
	stop()
	testenv.Must(t, <-ended)
}
