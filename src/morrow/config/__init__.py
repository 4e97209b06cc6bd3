"""Settings, the environment and project identity."""
