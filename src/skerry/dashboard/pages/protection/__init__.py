"""The pages of what shares and volumes have alike: backups, schedules and transfers."""
