# The world of the examples in rewrite.yaml.
size: [3, 4]
items:
  key: {en: a key, de: ein Schlüssel}
  lamp: {en: a lamp, de: eine Lampe}
  apple: {en: an apple, de: ein Apfel}
  bread: {en: bread, de: Brot}
  horse: {en: a horse, de: ein Pferd}
cells:
  - {at: [0, 1], items: [key]}
  - {at: [0, 3], items: [horse], colour: yellow}
  - {at: [1, 0], items: [apple]}
  - {at: [1, 2], items: [lamp]}
  - {at: [1, 3], items: [bread]}
  - {at: [2, 0], items: [horse]}
  - {at: [2, 1], colour: orange}
  - {at: [2, 3], text: Kitchen}
