# What a model sees before the real map. It is the same for every world, so a local model reads it only once.
Nip over to the thing that gives light: Visit the lamp.
chek out the aple and the kitchn plz: Visit the apple and the Kitchen.
I could do with a bite of something: Visit the apple or the bread.
Trot to the animal that neighs, but take in the fruit first: Visit the horse, but visit the apple first.
Go and say hello to the tiger: "Missing: tiger"
Bevor du dorthin gehst, wo gekocht wird, sieh dir alle Tiere an: Before you visit the Kitchen, visit all horses.
Inspect what opens a door and (2, 2), giving the orange tiles a wide berth. Then come back: Visit the key and (2, 2). Avoid the orange cells.
Wander to the square directly below the key: Visit (1, 1).
Kick off with the loaf, move on to the cell in the colour of the sun, and park at the light: Visit the bread, then the yellow cell, then the lamp. Stay at the last stop.
Fahr zu dem Reittier, das in der untersten Zeile steht: Visit the horse at (2, 0).
Pick any square of the top row: Visit (0, 0) or (0, 1) or (0, 2) or (0, 3).
Such das rosa Feld: "Missing: pink cell"
Drop in on every pony, except the one on yellow, once you have been where meals are made: Visit all horses except the yellow one after the Kitchen.
Stroll to the garage, then to the lamp: "Missing: garage"
Which tile has the shade of a carrot? Off you go: Visit the orange cell.
