# The Storeroom lies behind two locked doors, and the key to the second lies behind the first.
format: 2
size: [7, 11]
start: [3, 5]
capacity: 2
rooms:
  Kitchen: [[0, 0], [2, 3]]
  Living Room: [[0, 4], [2, 7]]
  Bedroom: [[0, 8], [2, 10]]
  Hall: [[3, 0], [3, 10]]
  Garden: [[4, 0], [6, 2]]
  Bathroom: [[4, 3], [6, 4]]
  Study: [[4, 5], [6, 7]]
  Storeroom: [[4, 8], [6, 10]]
doors:
  - {between: [[3, 7], [4, 7]], key: key}
  - {between: [[5, 7], [5, 8]], key: card}
items:
  key: {en: a key, de: ein Schlüssel, icon: 🔑}
  card: {en: a card, de: eine Karte, icon: 💳}
  fridge: {en: a fridge, de: ein Kühlschrank, icon: 🧊, fixed: true}
  stove: {en: a stove, de: ein Herd, icon: 🍳, fixed: true}
  sofa: {en: a sofa, de: ein Sofa, icon: 🛋️, fixed: true}
  television: {en: a television, de: ein Fernseher, icon: 📺, fixed: true}
  bed: {en: a bed, de: ein Bett, icon: 🛏️, fixed: true}
  bathtub: {en: a bathtub, de: eine Badewanne, icon: 🛁, fixed: true}
  computer: {en: a computer, de: ein Computer, icon: 🖥️, fixed: true}
  tree: {en: a tree, de: ein Baum, icon: 🌳, fixed: true}
  cup: {en: a cup, de: eine Tasse, icon: ☕️}
  apple: {en: an apple, de: ein Apfel, icon: 🍎}
  milk: {en: milk, de: Milch, icon: 🥛}
  newspaper: {en: a newspaper, de: eine Zeitung, icon: 📰}
  chair: {en: a chair, de: ein Stuhl, icon: 🪑}
  teddy: {en: a teddy, de: ein Teddy, icon: 🧸}
  soap: {en: soap, de: Seife, icon: 🧼}
  book: {en: a book, de: ein Buch, icon: 📕}
  ball: {en: a ball, de: ein Ball, icon: ⚽️}
  hammer: {en: a hammer, de: ein Hammer, icon: 🔨}
  torch: {en: a torch, de: eine Taschenlampe, icon: 🔦}
  dog: {en: a dog, de: ein Hund}
aliases:
  Kitchen: [Küche]
  Living Room: [lounge, Wohnzimmer]
  Bedroom: [Schlafzimmer]
  Hall: [hallway, corridor, Flur]
  Garden: [Garten]
  Bathroom: [Badezimmer, Bad]
  Study: [office, Arbeitszimmer, Büro]
  Storeroom: [storage room, Abstellraum]
  card: [keycard, key card]
  fridge: [refrigerator]
  stove: [cooker]
  sofa: [couch]
  television: [TV]
  bathtub: [bath, tub]
  computer: [PC]
  cup: [mug, Becher]
  teddy: [teddy bear, Teddybär]
  ball: [football]
  torch: [flashlight]
cells:
  - {at: [1, 0], items: [fridge]}
  - {at: [0, 2], items: [stove]}
  - {at: [0, 3], items: [cup]}
  - {at: [2, 0], items: [milk]}
  - {at: [2, 3], items: [apple]}
  - {at: [0, 7], items: [television]}
  - {at: [1, 5], items: [sofa]}
  - {at: [2, 4], items: [newspaper]}
  - {at: [2, 7], items: [chair]}
  - {at: [0, 10], items: [bed]}
  - {at: [1, 8], items: [teddy]}
  - {at: [2, 10], items: [key]}
  - {at: [6, 0], items: [tree]}
  - {at: [5, 2], items: [dog]}
  - {at: [5, 0], items: [flower]}
  - {at: [6, 3], items: [bathtub]}
  - {at: [5, 4], items: [soap]}
  - {at: [5, 5], items: [computer]}
  - {at: [6, 5], items: [cup]}
  - {at: [6, 6], items: [book]}
  - {at: [6, 7], items: [card]}
  - {at: [4, 10], items: [torch]}
  - {at: [6, 9], items: [hammer]}
  - {at: [6, 10], items: [ball]}
npc:
  - {name: Guide, at: [3, 3]}
walls:
  # the hall's north side
  - [[2, 0], [3, 0]]
  - [[2, 1], [3, 1]]
  - [[2, 3], [3, 3]]
  - [[2, 4], [3, 4]]
  - [[2, 5], [3, 5]]
  - [[2, 7], [3, 7]]
  - [[2, 8], [3, 8]]
  - [[2, 10], [3, 10]]
  # its south side
  - [[3, 0], [4, 0]]
  - [[3, 2], [4, 2]]
  - [[3, 3], [4, 3]]
  - [[3, 5], [4, 5]]
  - [[3, 6], [4, 6]]
  - [[3, 8], [4, 8]]
  - [[3, 9], [4, 9]]
  - [[3, 10], [4, 10]]
  # between the rooms
  - [[0, 3], [0, 4]]
  - [[0, 7], [0, 8]]
  - [[1, 7], [1, 8]]
  - [[2, 3], [2, 4]]
  - [[2, 7], [2, 8]]
  - [[4, 2], [4, 3]]
  - [[4, 4], [4, 5]]
  - [[4, 7], [4, 8]]
  - [[5, 2], [5, 3]]
  - [[5, 4], [5, 5]]
  - [[6, 2], [6, 3]]
  - [[6, 4], [6, 5]]
  - [[6, 7], [6, 8]]
