# Everyday names for the built-in things and signs, English then German.
# They hold in every world, unless it has a meaning of its own for the word.
dog: [puppy, doggy, Welpe, Hündchen]
flower: [tulip, Tulpe]
two_flowers: [bouquet, bunch of flowers, Strauß, Blumenstrauß]
piano_music: [keyboard]
rock_music: [guitar, electric guitar, Gitarre, E-Gitarre]
Library: [Bibliothek, Bücherei]
Exit: [Ausgang]
