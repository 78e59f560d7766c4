package heartbeat

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

const (
	maxWordBytes    = 128
	maxMessageBytes = 2048
	maxItems        = 16
)

// plainSize leaves out exponents, on which the arithmetic of quantities can spin for ever.
var plainSize = regexp.MustCompile(`^\d{1,18}([KMGTP]i|[kMGTP])?$`)

// parseReport bounds every field, since whoever is root on the machine writes them.
func parseReport(text string) (agentprotocol.Report, error) {
	if len(text) > agentprotocol.MaxReportBytes {
		return agentprotocol.Report{}, fmt.Errorf("is longer than %d bytes", agentprotocol.MaxReportBytes)
	}
	var sent struct {
		Machine struct {
			v1alpha1.Machine
			Memory string `json:"memory"`
		} `json:"machine"`
		Agent v1alpha1.AgentStatus `json:"agent"`
	}
	if json.Unmarshal([]byte(text), &sent) != nil {
		return agentprotocol.Report{}, errors.New("cannot be read")
	}
	machine, agent := sent.Machine.Machine, sent.Agent
	if memory := sent.Machine.Memory; plainSize.MatchString(memory) {
		machine.Memory = new(resource.MustParse(memory))
	}
	machine.Addresses = machine.Addresses[:min(len(machine.Addresses), maxItems)]
	agent.FailedChecks = agent.FailedChecks[:min(len(agent.FailedChecks), maxItems)]

	clip(maxWordBytes, &machine.Hostname, &machine.OS, &machine.Kernel, &machine.Architecture, &machine.Runtime, &machine.AgentVersion, &machine.CgroupDriver,
		&agent.ClaimID, &agent.JoinRequest, &agent.Version, &agent.Fetched, &agent.Released)
	for i := range machine.Addresses {
		clip(maxWordBytes, &machine.Addresses[i])
	}
	agent.DataPaths = agent.DataPaths[:min(len(agent.DataPaths), maxItems)]
	for i := range agent.DataPaths {
		clip(maxMessageBytes, &agent.DataPaths[i])
	}
	for i := range agent.FailedChecks {
		clip(maxWordBytes, &agent.FailedChecks[i].Name)
		clip(maxMessageBytes, &agent.FailedChecks[i].Message)
	}
	if failure := agent.Failure; failure != nil {
		clip(maxWordBytes, &failure.GaveUpOn)
		clip(maxMessageBytes, &failure.Message)
		// It becomes a condition's reason, and the API server refuses a whole status for a bad one.
		if !slices.Contains(failureReasons, failure.Reason) {
			failure.Reason = chain.ReasonReconcileError
		}
	}
	return agentprotocol.Report{Machine: machine, Agent: agent}, nil
}

var failureReasons = []string{
	v1alpha1.ReasonDownloadFailed, v1alpha1.ReasonChecksumMismatch, v1alpha1.ReasonJoinFailed,
	v1alpha1.ReasonUpgradeFailed, v1alpha1.ReasonRotationFailed, v1alpha1.ReasonResetFailed, v1alpha1.ReasonNodeMissing,
}

// clip shortens each text, and drops what would control a terminal.
func clip(limit int, texts ...*string) {
	for _, text := range texts {
		*text = strings.Map(func(r rune) rune {
			if r != '\n' && unicode.IsControl(r) {
				return ' '
			}
			return r
		}, excerpt.Of(*text, limit))
	}
}
