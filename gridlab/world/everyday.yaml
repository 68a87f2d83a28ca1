# What `house` furnishes its rooms with. A room has its German name and its things.
# A thing is [English, German, icon], and then any aliases. Those under `fixed` can't be carried.
keys:
  brass_key: [a brass key, ein Messingschlüssel, 🔑]
  iron_key: [an iron key, ein Eisenschlüssel, 🗝️]
  card: [a card, eine Karte, 💳, keycard]
  badge: [a badge, ein Ausweis, 📛]
rooms:
  Kitchen:
    de: Küche
    fixed:
      fridge: [a fridge, ein Kühlschrank, 🧊, refrigerator]
      stove: [a stove, ein Herd, 🍳, cooker]
    loose:
      cup: [a cup, eine Tasse, ☕️, mug, Becher]
      apple: [an apple, ein Apfel, 🍎]
      bread: [bread, ein Brot, 🍞, loaf]
      milk: [milk, Milch, 🥛]
      cheese: [cheese, Käse, 🧀]
      knife: [a knife, ein Messer, 🔪]
      spoon: [a spoon, ein Löffel, 🥄]
      juice: [juice, Saft, 🧃]
  Living Room:
    de: Wohnzimmer
    fixed:
      sofa: [a sofa, ein Sofa, 🛋️, couch]
      television: [a television, ein Fernseher, 📺, TV]
    loose:
      newspaper: [a newspaper, eine Zeitung, 📰]
      chair: [a chair, ein Stuhl, 🪑]
      violin: [a violin, eine Geige, 🎻, fiddle]
      radio: [a radio, ein Radio, 📻]
      candle: [a candle, eine Kerze, 🕯️]
      puzzle: [a puzzle, ein Puzzle, 🧩, jigsaw]
      popcorn: [popcorn, Popcorn, 🍿]
  Bedroom:
    de: Schlafzimmer
    fixed:
      bed: [a bed, ein Bett, 🛏️]
      mirror: [a mirror, ein Spiegel, 🪞]
    loose:
      teddy: [a teddy, ein Teddy, 🧸, teddy bear, Teddybär]
      clock: [a clock, ein Wecker, ⏰️, alarm clock, Uhr]
      sock: [a sock, eine Socke, 🧦]
      shirt: [a shirt, ein Hemd, 👕]
      scarf: [a scarf, ein Schal, 🧣]
      hat: [a hat, ein Hut, 👒]
      comic: [a comic, ein Comic, 📙]
  Bathroom:
    de: Badezimmer
    fixed:
      bathtub: [a bathtub, eine Badewanne, 🛁, bath, tub]
      toilet: [a toilet, eine Toilette, 🚽]
    loose:
      soap: [soap, Seife, 🧼]
      toothbrush: [a toothbrush, eine Zahnbürste, 🪥]
      sponge: [a sponge, ein Schwamm, 🧽]
      medicine: [medicine, Medizin, 💊, pill]
      plaster: [a plaster, ein Pflaster, 🩹, bandage]
      duck: [a duck, eine Ente, 🦆]
  Study:
    de: Arbeitszimmer
    fixed:
      computer: [a computer, ein Computer, 🖥️, PC]
      printer: [a printer, ein Drucker, 🖨️]
    loose:
      book: [a book, ein Buch, 📕]
      pencil: [a pencil, ein Bleistift, ✏️]
      letter: [a letter, ein Brief, ✉️]
      phone: [a phone, ein Handy, 📱, telephone, Telefon]
      ruler: [a ruler, ein Lineal, 📏]
      camera: [a camera, eine Kamera, 📷]
      atlas: [an atlas, ein Atlas, 🗺️]
  Storeroom:
    de: Abstellraum
    fixed:
      cabinet: [a cabinet, ein Schrank, 🗄️, cupboard]
    loose:
      hammer: [a hammer, ein Hammer, 🔨]
      torch: [a torch, eine Taschenlampe, 🔦, flashlight]
      broom: [a broom, ein Besen, 🧹]
      ladder: [a ladder, eine Leiter, 🪜]
      battery: [a battery, eine Batterie, 🔋]
      box: [a box, eine Kiste, 📦, parcel]
      umbrella: [an umbrella, ein Regenschirm, ☂️]
  Garden:
    de: Garten
    fixed:
      tree: [a tree, ein Baum, 🌳]
      fountain: [a fountain, ein Brunnen, ⛲️]
    loose:
      ball: [a ball, ein Ball, ⚽️, football]
      carrot: [a carrot, eine Karotte, 🥕, Möhre]
      bucket: [a bucket, ein Eimer, 🪣]
      basket: [a basket, ein Korb, 🧺]
      strawberry: [a strawberry, eine Erdbeere, 🍓]
      kite: [a kite, ein Drachen, 🪁]
