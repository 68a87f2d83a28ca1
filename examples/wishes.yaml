# Wishes of your own: gridlab eval --tasks examples/wishes.yaml --model local
world: house # a built-in world, or a file beside this one
wishes:
  - needs: # each with all the things that serve it
      something to drink: [milk]
      something to read: [book, newspaper]
      something to sit on: [chair, sofa]
    closed_room: Bedroom
    battery: 24
  - needs:
      something to wash with: [soap]
      something to cuddle: [teddy, dog]
