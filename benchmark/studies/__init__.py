"""Studies: a YAML file of experiments, run and reported in one command."""
