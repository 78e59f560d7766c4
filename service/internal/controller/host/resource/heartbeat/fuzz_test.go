package heartbeat

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

// FuzzParseReport walks every field, so that one which is added without a bound fails.
func FuzzParseReport(f *testing.F) {
	f.Add(`{"machine": {"hostname": "a\u001b[2J", "cpus": 2, "memory": "4Gi", "addresses": ["10.0.0.1"], "cgroupDriver": "systemd"}, "agent": {"claimID": "c",
		"failedChecks": [{"name": "Swap", "message": "is on"}], "dataPaths": ["/data"], "failure": {"reason": "JoinFailed", "message": "a\nb", "count": 3}}}`)
	f.Add(`{"machine": {"memory": "1e999999999", "os": "` + strings.Repeat("é", 3000) + `"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := parseReport(text)
		if err != nil {
			return
		}
		stored, err := json.Marshal(report)
		var fields any
		if err != nil || json.Unmarshal(stored, &fields) != nil {
			t.Fatalf("the report cannot be stored: %v", err)
		}
		checkBounds(t, fields)
	})
}

func checkBounds(t *testing.T, value any) {
	switch value := value.(type) {
	case string:
		if len(value) > maxMessageBytes || strings.ContainsFunc(value, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("kept %q", value)
		}
	case []any:
		if len(value) > maxItems {
			t.Fatalf("kept %d items", len(value))
		}
		for _, item := range value {
			checkBounds(t, item)
		}
	case map[string]any:
		for _, item := range value {
			checkBounds(t, item)
		}
	}
}
