"""MLflow's view of a run."""
