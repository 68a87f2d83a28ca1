# The world of the worked examples.
size: [3, 3]
items:
  key: {en: a key, de: ein Schlüssel}
  lamp: {en: a lamp, de: eine Lampe}
cells:
  - {at: [0, 1], items: [key]}
  - {at: [1, 2], items: [lamp]}
  - {at: [2, 1], colour: yellow}
