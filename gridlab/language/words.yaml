# The grammar's words by class, English then German. A phrase may be in several classes, and the longest
# phrase that fits is taken. The names of places come from the world, not from here.

# The only words that are skipped.
COURTESY: >-
  please, pls, kindly, thanks, thank you, for me, hi, hello, hey, ok, okay, excuse me, robot, agent,
  also, too, as well,
  bitte, danke, hallo, roboter, auch, noch, mal, doch, dir, dabei

# Who wants it, and who does it.
WISH: >-
  i, we, you, it, the robot, the agent, can, could, would, will, should, must, need, needs, have to, has to, want,
  can you, could you, can the robot, could the robot, kannst du, könntest du,
  i'd like, would like, make sure, make sure that, be sure, try, remember, don't forget, let's,
  ich, du, er, der roboter, muss, kannst, könntest, soll, sollst, musst, möchte
HAVE: have, has, hast
YOU_HAVE: you've, you're
IS: is, are, it's, ist, sind, is playing, plays, steht, hört, sieht, gibt
ISNT: isn't, aren't

# Verbs.
GO: >-
  go, walk, move, drive, head, travel, run, navigate, proceed, continue, come, make your way,
  geh, gehe, gehst, fahr, fahre, fährst, lauf, laufe, läufst, komm, komme, kehr, kehre
TAKE_ME: take me, bring me, lead me, bring mich, führe mich
VISIT: >-
  visit, see, reach, find, look at, look for, have a look at, take a look at, check, check out, listen to, hear,
  tour, stop by, drop by, swing by, pass by, make a stop at, do, do a trip to, show me, say hi to, say hello to,
  besuch, besuche, besuchst, finde, such, suche, such nach, suche nach, schau, schaue, sieh, hör, höre,
  zeig mir, zeige mir, erreiche
STEP: step, enter, cross, touch, pass, betritt, betrete, überquere
BE: be
GET: get
GERUND: >-
  going, walking, moving, driving, heading, visiting, seeing, reaching, finding, getting, looking at, checking,
  checking out, listening to, stepping, entering, crossing, touching, passing, being, coming, stopping by
PARTICIPLE: >-
  visited, seen, been, gone, reached, found, checked, checked out, looked at, listened to, heard,
  besucht, gesehen, gehört, erreicht, gewesen, warst
# A German verb that ends its clause.
INFINITIVE: >-
  gehen, gehst, fahren, fährst, laufen, läufst, besuchen, besuchst, finden, suchen, ansehen, anschauen, hören,
  anhören, vorbeischauen, betreten, überqueren, berühren, kommen
PARTICLE: vorbei, hin, an
RETURN: return, returning, zurückkehren, zurückzukehren, zurückkommen, zurückzukommen
BACK: back, zurück
ZURUECK: zurück
STAY: stay, staying, remain, remaining, bleib, bleibe
WAIT: wait, waiting, warte
STOP: stop, stopping
END: end, ending, end up, finish, finishing, ende, beende
STAY_AT_END: bleiben, stehen bleiben, warten, enden
STEHEN: stehen
AVOID: >-
  avoid, avoiding, while avoiding, keep off, stay off, keep away from, stay away from, keep out of, stay out of,
  keep clear of, stay clear of, steer clear of, staying off, staying away from, keeping off, vermeide, meide
AVOID_AT_END: vermeiden, meiden
SKIP: skip, ignore, leave out, instead of, rather than, überspringe, ignoriere, statt, anstatt
CARRY: bring, carry, deliver, give, put, place, drop, bringe, trag, trage, leg, lege
TAKE: take, move, get, nimm
FETCH: >-
  fetch, fetch me, bring me, get me, give me, grab me, hol, hole, bring mir, bringe mir, hol mir, hole mir, gib mir
GIVE: give, bring, gib
PICK: pick, take, grab, collect, nimm, sammle
DROP: drop, drop off
PUT: put
PATROL: patrol, patrouilliere

# Saying no.
NOT: >-
  not, no, never, don't, do not, doesn't, do not ever, don't ever, cannot, can't, mustn't, shouldn't, without,
  neither, nicht, nie, niemals, ohne, kein, keine, keinen, keinem, keiner, keins
NICHT: nicht, nie
NO_NEED: >-
  no need to, don't need to, don't have to, do not need to, do not have to, doesn't need to, doesn't have to,
  musst nicht, muss nicht, brauchst nicht
EXCEPT: except, except for, but, apart from, other than, excluding, außer, bis auf
JUST: just, only, simply, nur, einfach

# Order.
THEN: >-
  then, next, after that, after this, after which, from there, followed by, afterwards, afterward, later,
  ->, →, dann, danach, anschließend, als nächstes, gefolgt von, später
NOW: now, jetzt, nun
LATER: next, after that, afterwards, afterward, later, danach, anschließend, später
FIRST: first, first of all, firstly, zuerst, erst, zunächst, als erstes
SECOND: second, secondly, als zweites
THIRD: third, thirdly, als drittes
START_WITH: >-
  start with, start at, start by, starting with, starting at, begin with, begin at, begin by, beginning with,
  beginne mit, beginne bei, beginne beim, starte mit, starte bei, starte beim
LAST: >-
  last, lastly, last of all, finally, in the end, at the end, at the very end, on the way back, on your way back,
  zuletzt, schließlich, zum schluss, am ende, als letztes, auf dem rückweg
AGAIN: again, once more, one more time, wieder, nochmal, nochmals, noch mal, noch einmal, erneut
BEFORE: >-
  before, prior to, on the way to, on your way to, bevor, ehe, vor, auf dem weg zum, auf dem weg zur,
  auf dem weg zu
AFTER: after, once, nachdem, nach dem, nach der, nach den, erst nach dem, erst nach der, erst nachdem
BEFORE_THAT: before that, before this, beforehand, davor, vorher, zuvor
ON_THE_WAY: on the way, on your way, on the way there, along the way, unterwegs, auf dem weg
VIA: via, through, by way of, passing, passing through, passing by, über
IN_ORDER: >-
  in order, in this order, in that order, in exactly this order, in exactly that order,
  in dieser reihenfolge, in der reihenfolge, der reihe nach
ANY_ORDER: >-
  in any order, in whatever order, any order, order doesn't matter, the order doesn't matter,
  in beliebiger reihenfolge, reihenfolge egal, die reihenfolge ist egal
SOMETIME: eventually, at some point, irgendwann
WHICHEVER: doesn't matter which, it doesn't matter which, either one, egal welchen, egal welche, egal welches

# Rules about time.
ALWAYS: always, at all times, immer
UNTIL: until, till, bis
WHENEVER: whenever, every time, each time, after each, after every, if, when, wenn, immer wenn
RIGHT_AFTER: right after, immediately after, directly after
AT_ONCE: immediately, at once, at the next step, sofort

# Joining.
AND: and, as well as, plus, &, +, und, sowie
OR: or, nor, oder
BUT: but, aber, sondern
ABER: aber
TO: to, towards, toward, onto, into, over to, zu, zum, zur, nach, bis zum, bis zur, ins
AT: at, on, in, over, bei, beim, am, an, auf, im
FROM: from, aus
OF: of, des, eines, von, vom
WITH: >-
  with, having, containing, saying, labelled, labeled, marked, mit
THAT: that, which, where, wo, wo man, wo es
MAN: man
HAS: has, have, contains, contain, says, say

# Places.
THE: the, der, die, das, den, dem
A: >-
  a, an, some, either, entweder, noch ein, noch eine, noch einen, ein, eine, einen, einem, einer, eines
ANY: any, any of, one of, either of, irgendein, irgendeine, irgendeinen, irgendeinem
EVERY: all, every, all of, each, each of, alle, allen, aller, jede, jeden, jedes, jedem, jeder
OF_EVERY: aller
BOTH: both, both of, beide, beiden, die beiden, den beiden
OTHER: other, remaining, andere, anderen
NEAREST: nearest, closest, nearer, closer, nächste, nächsten
FARTHEST: farthest, furthest, entfernteste, entferntesten
ONE: one
ONES: ones
CELL: cell, square, field, tile, position, spot, feld, zelle
CELLS: cells, squares, fields, tiles, spots, felder, feldern, zellen
SIGN: sign, text, schild, aufschrift
SIGNS: signs, schilder, schildern
PICTURE: picture, image, photo, pic, bild
PICTURES: pictures, images, photos, pics, bilder, bildern
ITEM: item, object, gegenstand
ITEMS: items, objects, everything, gegenstände, alles
CORNER: >-
  top left corner, top right corner, bottom left corner, bottom right corner, upper left corner,
  upper right corner, lower left corner, lower right corner,
  ecke oben links, ecke oben rechts, ecke unten links, ecke unten rechts
COLOUR: colour, color, coloured, colored, farbe
HOME: >-
  home, start, starting point, starting position, starting cell, where you started, where it started,
  nach hause, heim,
  startfeld, startpunkt, anfang
IT: it, them, ihn, sie, es
THERE: there, dort, da, hin
TRIP: >-
  stops, your stops, the stops, your trip, the trip, your route, the route, your tour, the tour,
  the order, die tour, ziele, reihenfolge
LAST_STOP: at the last stop, am letzten ziel
HERE: here, there, on the ground, to the ground, on the floor, to the floor
UP: up
DOWN: down
SIDEWAYS: left, right

# Shades of meaning. The grammar ignores them, and they decide some readings.
MAY: can, could, kannst, könntest
WITHOUT: without, ohne
"NO": "no"
ONLY: erst nach dem, erst nach der, erst nachdem
NEXT: next
EACH: every, each, each of, jede, jeden, jedes, jedem, jeder
EITHER: either, entweder
ANOTHER: noch ein, noch eine, noch einen
YET: noch
EVERYTHING: everything, alles
COLLECT: collect, sammle
THIS_ROOM: in this room, in the room
TRANSITIVE: move, walk, drive, run, moving, walking, driving, fahr, fahre
HOMEWARD: on the way back, on your way back, auf dem rückweg

# Made of the words above, but meaning something that the grammar can't work out.
UNKNOWN: next to, one step, cell before, cell after, pass on, passing on, pass over

# Questions for a guide.
WHAT_IN_VIEW: >-
  what can i see, what do i see, what can you see, what do you see, what's in view, what is in view, what's ahead,
  what is ahead, what's in front, what is in front, was sehe ich, was kann ich sehen
WHAT_NEARBY: >-
  what's nearby, what is nearby, what's near, what is near, what's around, what is around, what's close,
  what is close, was ist in der nähe
WHERE_AM_I: where am i, which room am i in, what's here, what is here, wo bin ich
WHAT_IS: what's, what is, was ist, was gibt es
WHICH: which, welcher, welche, welches
TO_ME: to me
WHERE: where, wo
WHERE_IS: where's, where can i find, find
HOW_MANY: how many, how much, wie viele
IS_THERE: is there, are there, do you have, gibt es
IN_TOTAL: in all, in total, in this world, in the world, in this grid, in the grid, in this room, in the room
HOW_FAR: how far, how many steps, wie weit
AWAY: away, weg, entfernt
HOW_TO: how do i, how can i, how would i, wie komme ich
WAY: >-
  way, route, directions, which way, what's the way, what is the way, what's the route, what is the route,
  show me the way, show me the route, show me the directions
FROM_HERE: from here, from me, of me, me, here, now
YOU: you
THAT_ONE: that
I_MEAN: i mean
SIDE: left, right, ahead, behind, my left, my right, the left, the right
SO: so, and, sorry
