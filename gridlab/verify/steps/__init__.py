"""Reading a plan as models and planners write it. Nothing that could be a step is dropped."""
