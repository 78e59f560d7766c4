package describe

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// steps lead the branches under Ready: those of a start in their order, then those of the data.
var steps = append(slices.Clone(tenantstate.Steps),
	v1alpha1.ConditionAccessReady,
	v1alpha1.ConditionWithinQuota,
	v1alpha1.ConditionWithinShare,
	v1alpha1.ConditionBackupCurrent,
)

// negative conditions are False when all is well. They stand beside Ready, not under it.
var negative = []string{
	v1alpha1.ConditionDegraded,
	v1alpha1.ConditionStalled,
	v1alpha1.ConditionReconciling,
	v1alpha1.ConditionRotating,
	v1alpha1.ConditionMoving,
	v1alpha1.ConditionSleeping,
	v1alpha1.ConditionExpiring,
	v1alpha1.ConditionPaused,
}

// warnings are the negative conditions that are no fault when they are True.
var warnings = []string{v1alpha1.ConditionReconciling, v1alpha1.ConditionRotating, v1alpha1.ConditionExpiring, v1alpha1.ConditionPaused}

func (p page) conditions(conditions []metav1.Condition) {
	if len(conditions) == 0 {
		p.section("Conditions", nil)
		return
	}
	root := cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady),
		&metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionUnknown})
	rows := [][]string{
		{p.palette.Paint(terminal.Plain, " ") + " TYPE", "STATUS", "REASON", "AGE", "MESSAGE"},
		p.condition("", *root),
	}
	under := branches(conditions)
	for i, condition := range under {
		branch := "├─"
		if i == len(under)-1 {
			branch = "└─"
		}
		rows = append(rows, p.condition(branch, condition))
	}
	for _, name := range negative {
		if condition := meta.FindStatusCondition(conditions, name); condition != nil {
			rows = append(rows, p.condition("", *condition))
		}
	}
	p.section("Conditions", rows)
}

// branches returns the steps in their order, then every other positive condition by name.
func branches(conditions []metav1.Condition) []metav1.Condition {
	under := slices.DeleteFunc(slices.Clone(conditions), func(c metav1.Condition) bool {
		return c.Type == v1alpha1.ConditionReady || slices.Contains(negative, c.Type)
	})
	rank := func(c metav1.Condition) int {
		if i := slices.Index(steps, c.Type); i >= 0 {
			return i
		}
		return len(steps)
	}
	slices.SortFunc(under, func(a, b metav1.Condition) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Type, b.Type))
	})
	return under
}

func (p page) condition(branch string, c metav1.Condition) []string {
	return []string{
		p.palette.Paint(mark(c)) + " " + branch + terminal.Cell(c.Type),
		terminal.Cell(string(c.Status)),
		terminal.Cell(c.Reason),
		terminal.Age(c.LastTransitionTime.Time, p.now),
		terminal.Line(c.Message),
	}
}

// mark says at a glance whether a condition is good news, whatever its polarity.
func mark(c metav1.Condition) (terminal.Color, string) {
	switch {
	case c.Status != metav1.ConditionTrue && c.Status != metav1.ConditionFalse:
		return terminal.Yellow, "?"
	case c.Status == metav1.ConditionTrue && c.Reason == v1alpha1.ReasonQuotaNearlyUsed:
		return terminal.Yellow, "!"
	case c.Type == v1alpha1.ConditionSleeping || c.Reason == v1alpha1.ReasonSleeping || c.Reason == v1alpha1.ReasonFallingAsleep:
		return terminal.Plain, "-"
	case (c.Status == metav1.ConditionTrue) != slices.Contains(negative, c.Type):
		return terminal.Green, "✓"
	case slices.Contains(warnings, c.Type):
		return terminal.Yellow, "!"
	case c.Reason == v1alpha1.ReasonHibernated || c.Reason == v1alpha1.ReasonHibernating:
		return terminal.Plain, "-"
	}
	return terminal.Red, "✗"
}
