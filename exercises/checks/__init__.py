"""The tasks of the exercises. Their cases have known answers, or are judged by the package's solvers."""
