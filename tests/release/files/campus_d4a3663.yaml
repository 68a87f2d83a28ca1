# Four rooms off a corridor, with items of its own.
format: 1
size: [7, 9]
start: [3, 0]
walls:
  # the corridor's north side, with doors at columns 1 and 7
  - [[2, 0], [3, 0]]
  - [[2, 2], [3, 2]]
  - [[2, 3], [3, 3]]
  - [[2, 4], [3, 4]]
  - [[2, 5], [3, 5]]
  - [[2, 6], [3, 6]]
  - [[2, 8], [3, 8]]
  # its south side, with doors at columns 3 and 6
  - [[3, 0], [4, 0]]
  - [[3, 1], [4, 1]]
  - [[3, 2], [4, 2]]
  - [[3, 4], [4, 4]]
  - [[3, 5], [4, 5]]
  - [[3, 7], [4, 7]]
  - [[3, 8], [4, 8]]
  # between the rooms, with a door in the top and the bottom row
  - [[1, 3], [1, 4]]
  - [[2, 3], [2, 4]]
  - [[4, 4], [4, 5]]
  - [[5, 4], [5, 5]]
blocked: [[1, 6], [5, 2], [5, 7]]
items:
  book: {en: a book, de: ein Buch, icon: 📕}
  coffee: {en: a cup of coffee, de: eine Tasse Kaffee, icon: ☕️}
  computer: {en: a computer, de: ein Computer, icon: 💻}
  key: {en: a key, de: ein Schlüssel, icon: 🔑}
  tree: {en: a tree, de: ein Baum, icon: 🌳}
cells:
  - {at: [0, 0], items: [book]}
  - {at: [1, 1], text: Library}
  - {at: [2, 3], items: [book]}
  - {at: [0, 8], items: [computer]}
  - {at: [1, 7], text: Lab}
  - {at: [2, 5], items: [key]}
  - {at: [3, 4], colour: red}
  - {at: [3, 8], colour: blue, text: Exit}
  - {at: [4, 0], items: [coffee]}
  - {at: [5, 3], text: Cafe}
  - {at: [6, 1], items: [piano_music]}
  - {at: [4, 8], items: [flower], colour: green}
  - {at: [5, 5], items: [dog]}
  - {at: [6, 8], items: [tree], colour: green}
npc:
  - {name: Porter, at: [3, 2]}
  - {name: Librarian, at: [0, 2]}
