package usage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// LongestTTL is the most that the CRDs take for a ttl.
const LongestTTL = 999999 * time.Hour

var (
	leadingDays = regexp.MustCompile(`^([0-9.]+)d([0-9].*)?$`)
	splitNumber = regexp.MustCompile(`[0-9.]\s+[0-9.]`)
	errDuration = errors.New("not a duration such as 3d, 1h30m or 90s")
)

// DurationVar defines a flag for a duration, which may begin with days and may have spaces and capitals.
func DurationVar(flags *pflag.FlagSet, into *time.Duration, name string, standard time.Duration, help string) {
	*into = standard
	flags.Var((*durationValue)(into), name, help)
	if standard == 0 {
		// Only in this form does the help leave it out.
		flags.Lookup(name).DefValue = "0"
	}
}

type durationValue time.Duration

func (d *durationValue) Type() string { return "duration" }

func (d *durationValue) String() string { return time.Duration(*d).String() }

func (d *durationValue) Set(text string) error {
	if splitNumber.MatchString(text) {
		return errDuration
	}
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		// This leaves fractions and overflow to the parser.
		text = strings.Repeat(parts[1]+"h", 24) + parts[2]
	}
	parsed, err := time.ParseDuration(text)
	if err != nil {
		return errDuration
	}
	*d = durationValue(parsed)
	return nil
}

// CheckTTL refuses a flag's value that the CRDs would refuse as a ttl.
func CheckTTL(flag string, ttl, longest time.Duration) error {
	switch {
	case ttl < time.Second:
		return fmt.Errorf("--%s must be at least 1s, not %s", flag, ttl)
	case ttl > longest:
		return fmt.Errorf("--%s must be at most %.0fh, not %s", flag, longest.Hours(), ttl)
	}
	return nil
}
