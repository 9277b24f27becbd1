"""Running a method under a protocol: folds, fitting, tuning and timing."""
