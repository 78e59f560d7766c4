// Package progress tells a waiting person what is going on, on stderr.
package progress

import (
	"fmt"
	"os"
	"time"
)

var started = time.Now()

// Printf writes one line, after the time since the process started.
func Printf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "[%4.0fs] %s\n", time.Since(started).Seconds(), fmt.Sprintf(format, args...))
}
