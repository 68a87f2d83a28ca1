format: 1
size: [5, 6]
start: [0, 2]
walls:
  - [[0, 1], [0, 2]]
  - [[1, 1], [1, 2]]
  - [[1, 3], [2, 3]]
  - [[1, 4], [2, 4]]
  - [[3, 0], [4, 0]]
  - [[4, 0], [4, 1]]
blocked:
  - [3, 3]
items:
  cactus: {en: a cactus, de: ein Kaktus, icon: 🌵}
cells:
  - {at: [0, 0], items: [dog], colour: green}
  - {at: [0, 1], text: 'Room # 3'}
  - {at: [0, 3], text: 'Null'}
  - {at: [0, 4], colour: red}
  - {at: [0, 5], text: '(0, 1)'}
  - {at: [1, 0], text: '&Co'}
  - {at: [1, 1], text: 'Tür: 12:30'}
  - {at: [1, 3], colour: red}
  - {at: [1, 4], items: [flower]}
  - {at: [2, 0], text: Ziel}
  - {at: [2, 4], items: [cactus]}
  - {at: [4, 0], items: [rock_music]}
  - {at: [4, 2], items: [two_flowers]}
  - {at: [4, 5], items: [dog, piano_music]}
npc:
  - {name: Guide, at: [2, 2], max_interaction_turn: 3}
