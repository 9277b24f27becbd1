"""From plugin names and method files to scikit-learn pipelines."""
