"""What is analysed: rules, schedules and environments, as data."""
