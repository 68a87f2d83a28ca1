# The final project is graded on these needs, which no student has seen. A thing serves only the need
# under which it stands. The labels are a model's. After a change, run scripts/record_hidden_needs.py.
- wordings: [something to cook in, something to put on the stove]
  things: {saucepan: 🍲, frying_pan: 🍳, wok: 🥘}
- wordings: [a piece of cutlery, something to lift food to my mouth with]
  things: {fork: 🍴, spoon: 🥄, chopsticks: 🥢}
- wordings: [a piece of jewellery, something that a goldsmith makes]
  things: {ring: 💍, necklace: 📿, tiara: 👑}
- wordings: [something for a game at the table, something to gamble with]
  things: {dice: 🎲, poker_chips: 🔴, playing_cards: 🃏}
- wordings: [something to send an email with, something to get online]
  things: {smartphone: 📱, laptop: 💻, computer: 🖥️}
- wordings: [a tool for repairs, something from a mechanic's toolbox]
  things: {hammer: 🔨, screwdriver: 🪛, wrench: 🔧}
- wordings: [something to throw or kick at sports, something that bounces]
  things: {football: ⚽️, basketball: 🏀, volleyball: 🏐}
- wordings: [a fruit, something that grows in an orchard]
  things: {peach: 🍑, cherry: 🍒, pear: 🍐}
- wordings: [something to cross a lake in, something that floats and can carry me]
  things: {canoe: 🛶, sailboat: ⛵️, motorboat: 🚤}
- wordings: [a prize for a winner, something to honour a champion]
  things: {trophy: 🏆, medal: 🏅, certificate: 📜}
