"""The ways in which an answer is run. Each kind of exercise has a module with `attempt` and `definitions`."""
