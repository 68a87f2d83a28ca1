# Worked examples that a model sees before the real question. Small models call no tool without them.
instructions:
  - text: Go to the lamp
    targets: [[1, 2]]
    request:
      stops: [{label: lamp, cells: [[1, 2]]}]
  - text: Get the key before the lamp, and keep off yellow
    targets: [[0, 1], [1, 2]]
    request:
      stops: [{label: key, cells: [[0, 1]]}, {label: lamp, cells: [[1, 2]]}]
      before: [[0, 1]]
      avoid: [[2, 1]]
