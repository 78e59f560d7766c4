package validation

import (
	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/bucket/address"
)

// acceptBackup leaves the destination as it was written, since every reader of one takes any spelling.
func acceptBackup(backup *v1alpha1.Backup, found *problems) {
	given := backup.Schedule
	if backup.Schedule = schedule.Normal(given); backup.Schedule != "" {
		if _, err := schedule.Parse(given); err != nil {
			found.add(specPath.Child("backup", "schedule"), `%q is not a schedule (%v); write five fields such as "0 3 * * *", or @daily`, given, err)
		} else if backup.Destination == nil {
			found.add(specPath.Child("backup", "destination"), "a schedule needs a destination; add one")
		}
	}
	if backup.Destination != nil {
		if _, err := address.Parse(backup.Destination.S3); err != nil {
			found.add(specPath.Child("backup", "destination", err.Field), "%s", err.Detail)
		}
	}
}
