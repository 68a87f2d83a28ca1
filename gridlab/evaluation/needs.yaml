# What wishes are made of. A need has its wordings, and the things that serve it, each with its icon.
# A thing serves only the need under which it stands. The labels are a model's.
# No need, thing or wording is in both splits.
fixed: [sofa]
tuning:
  - wordings: [something to drink, something for my thirst]
    things: {milk: 🥛, juice: 🧃, tea: 🍵}
  - wordings: [something to sit on, something to rest on when my legs are tired]
    things: {chair: 🪑, armchair: 💺, sofa: 🛋️}
  - wordings: [something to read, something with pages to turn]
    things: {book: 📕, newspaper: 📰, comic: 📙}
  - wordings: [something that gives light, something to see by in the dark]
    things: {torch: 🔦, candle: 🕯️, lantern: 🏮}
  - wordings: [something to make music with, something to play in a band]
    things: {violin: 🎻, drum: 🥁, trumpet: 🎺}
  - wordings: [something to eat, something for my hunger]
    things: {apple: 🍎, bread: 🍞, cheese: 🧀}
  - wordings: [something warm to wear, something to put on when it snows]
    things: {scarf: 🧣, coat: 🧥, gloves: 🧤}
  - wordings: [something to clean with, something to get rid of dirt]
    things: {broom: 🧹, sponge: 🧽, soap: 🧼}
  - wordings: [something that measures time, something to tell how long I have waited]
    things: {clock: ⏰️, watch: ⌚️, hourglass: ⏳️}
test:
  - wordings: [something to write with, something to jot down a note]
    things: {pencil: ✏️, pen: 🖊️, crayon: 🖍️}
  - wordings: [something to cut with, something to get through a rope]
    things: {knife: 🔪, scissors: ✂️, saw: 🪚}
  - wordings: [something to wear on my feet, something so that I don't go barefoot]
    things: {boots: 🥾, sandals: 🩴, sneakers: 👟}
  - wordings: [something to wear on my head, something to cover my hair]
    things: {hat: 👒, cap: 🧢, helmet: ⛑️}
  - wordings: [something to carry things in, something to pack my clothes into]
    things: {basket: 🧺, backpack: 🎒, suitcase: 🧳}
  - wordings: [something sweet, something for dessert]
    things: {cake: 🍰, chocolate: 🍫, cookie: 🍪}
  - wordings: [a vegetable, something for a salad]
    things: {carrot: 🥕, cucumber: 🥒, lettuce: 🥬}
  - wordings: [something that blooms, something to put in a vase]
    things: {rose: 🌹, daisy: 🌼, sunflower: 🌻}
  - wordings: [something to ride, something to get to school faster than on foot]
    things: {bicycle: 🚲, scooter: 🛴, skateboard: 🛹}
  - wordings: [something to pay with, something to settle a bill]
    things: {coin: 🪙, banknote: 💵, credit_card: 💳}
  - wordings: [something from the pharmacy, something for a child who is hurt]
    things: {bandage: 🩹, painkiller: 💊, ointment: 🧴}
  - wordings: [something that makes things look bigger, something with a lens]
    things: {telescope: 🔭, microscope: 🔬, magnifier: 🔍}
  - wordings: [something to find my way, something so that I don't get lost]
    things: {map: 🗺️, compass: 🧭, satnav: 🛰️}
  - wordings: [an animal to stroke, something furry]
    things: {kitten: 🐈, rabbit: 🐇, hamster: 🐹}
