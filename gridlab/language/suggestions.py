"""Sentences to offer for a text that was refused. They are guesses, so only a person may choose one.

First the text is fixed: its spelling, and then without its unknown words. Then a `Gist` keeps just the
places and what is said of each, and the caller puts those into sentences of its own kind. Whatever the
grammar can't read is left out, so the guessing can be crude.
"""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import chain, groupby, pairwise

from gridlab.errors import GridlabError
from gridlab.language.meaning import Meaning
from gridlab.language.reading import interpret, read_place
from gridlab.language.tokens import Token, classes_of, language_of, lexicon, tokens
from gridlab.language.vocabulary import normal, vocabulary_of, words_of
from gridlab.world import World
from gridlab.world.cells import COLOUR_NAMES

MOST_SUGGESTIONS = 3
LONGEST_TEXT = 300  # characters; each guess is parsed, and a person is waiting

_NAMES = {"NAME", "COORDINATES", "CORNER", "PERSON", "EVERYTHING"}
_BEFORE_A_NAME = {"EVERY", "BOTH", "NEAREST", "FARTHEST"}
_AFTER_A_NAME = {"CELL", "CELLS", "SIGN", "SIGNS"}
_BREAKS = {"PERIOD", "COMMA", "AND", "BUT", "THEN", "BEFORE", "AFTER", "AVOID", "WITHOUT"}
_DENIALS = {"AVOID", "AVOID_AT_END", "NOT", "NICHT"}
_LEAVING_OUT = {"SKIP", "NO_NEED", "ISNT", "EXCEPT"}
_CARRYING = {"CARRY", "TAKE", "FETCH", "PICK", "GIVE"}
_OBJECTS = {"THE", "A", "EVERY", "BOTH", "IT", "UP", "NAME", "ITEMS", "UNKNOWN"}
# The German forms take a phrase in whatever case it was typed, so they aren't always good German.
_WORDING = {
    "en": {
        "bring": "Bring {} to {}.",
        "fetch": "Fetch {}.",
        "pick": "Pick up {}.",
        "avoid": " Avoid {}.",
        "where": "Where is {}?",
        "way": "How do I get to {}?",
        "far": "How far is {}?",
        "apart": "How far is {} from {}?",
        "count": "How many {noun} are there?",
        "inside": "What is in {}?",
        "view": "What can I see?",
        "near": "What is nearby?",
        "here": "Where am I?",
    },
    "de": {
        "bring": "Bring {} zu {}.",
        "fetch": "Hol {}.",
        "pick": "Nimm {}.",
        "avoid": " Meide {}.",
        "where": "Wo ist {}?",
        "way": "Wie komme ich zu {}?",
        "far": "Wie weit ist {}?",
        "apart": "Wie weit ist es von {} zu {}?",
        "count": "Wie viele {} gibt es?",
        "inside": "Was ist in {}?",
        "view": "Was sehe ich?",
        "near": "Was ist in der Nähe?",
        "here": "Wo bin ich?",
    },
}
_CUES = {
    "where": {"where", "wheres", "wo"},
    "way": {"get", "way", "directions", "route", "komme"},
    "far": {"far", "steps", "distance", "weit"},
    "apart": {"far", "steps", "distance", "weit"},
    "count": {"many", "count", "number", "viele"},
    "inside": {"what", "whats", "inside", "something", "was"},
}


@dataclass(frozen=True)
class Mention:
    """A place as the grammar can read it. `classes` are those of all the words in its part of the text.

    `kind` is "thing" for what can be carried, "area" for a room or a colour, "cell", or else "".
    """

    phrase: str
    kind: str
    classes: frozenset[str]
    is_denied: bool


@dataclass(frozen=True)
class Gist:
    """What is left of a text: its places, its words, their classes, and whether it seems to carry a thing."""

    mentions: list[Mention]
    words: frozenset[str]
    classes: frozenset[str]
    carries: bool
    language: str


def suggest(
    text: str,
    world: World,
    read: Callable[[str], str],
    sentences: Callable[[Gist], Iterable[str]],
    people: Collection[str] = (),
) -> tuple[str, ...]:
    """Return up to three sentences, the likeliest first.

    `read` returns the sentence to offer for a guess, or raises. `sentences` makes guesses from a gist.
    """
    if len(text) > LONGEST_TEXT:
        return ()
    # A word may be as close to one name as to another, so there are two spellings.
    spellings = list(dict.fromkeys(_respelt(normal(text), world, people, choice) for choice in (0, -1)))
    shortened = [_without_unknown_words(each, world, people) for each in spellings]
    gists = (_gist(each, world, people) for each in spellings)
    from_gists = (guess for gist in gists if not _leaves_a_place_out(gist) for guess in sentences(gist))
    return _readable(spellings, read) or _readable(chain(shortened, from_gists), read)


def _leaves_a_place_out(gist: Gist) -> bool:
    """A gist knows only wanted and forbidden places, so it would send the robot to a skipped one."""
    return any(mention.classes & _LEAVING_OUT for mention in gist.mentions)


def _readable(guesses: Iterable[str], read: Callable[[str], str]) -> tuple[str, ...]:
    offers: dict[str, None] = {}
    for guess in guesses:
        with suppress(GridlabError):
            offers[read(guess)] = None
        if len(offers) == MOST_SUGGESTIONS:
            break
    return tuple(offers)


def carries(text: str, world: World, *, guess: bool = True) -> bool:
    """Return whether the text is a task for the HTN planner. For one that can't be read, it may `guess`."""

    def is_more_than_visits(meaning: Meaning) -> bool:
        return not all(step.stop for step in meaning.steps)

    with suppress(GridlabError):
        return interpret(text, world, world.start, is_more_than_visits, str)
    if not guess or len(text) > LONGEST_TEXT:
        return False
    return _gist(_respelt(normal(text), world, (), 0), world, ()).carries


def _without_unknown_words(text: str, world: World, people: Collection[str]) -> str:
    known = [token for token in _tokens(text, world, people) if "UNKNOWN" not in token.classes]
    return " ".join(text[token.start : token.end] for token in known)


def _tokens(text: str, world: World, people: Collection[str]) -> list[Token]:
    return [token for runs in tokens(text, vocabulary_of(world), people) for token in runs[-1]]


def _respelt(text: str, world: World, people: Collection[str], choice: int) -> str:
    """Return the text with each unknown word replaced by a name like it, or else by any word like it."""
    names = _plain_names(world, people)
    further = _further_names(world)
    for token in reversed(_tokens(text, world, people)):
        word = token.words[0]
        if "UNKNOWN" in token.classes and len(token.words) == 1 and word not in lexicon().spellings.known:
            options = further.get(word) or _like(word, names)
            options = options or _like(word, lexicon().spellings.known)[:1]
            if options:
                text = text[: token.start] + options[choice] + text[token.end :]
    return text


def _plain_names(world: World, people: Collection[str]) -> set[str]:
    """Return the words of all that is there, without the many endings that the grammar knows too."""
    kinds = [kind for kind in world.items.values() if world.find(kind.name)]
    texts = [*people, *vocabulary_of(world).things, *COLOUR_NAMES, *(kind.de for kind in kinds)]
    words = {word for text in texts for word in words_of(text)}
    words |= {word for phrase in vocabulary_of(world).aliases for word in phrase}
    return (words | {f"{kind.label}s" for kind in kinds}) - lexicon().spellings.known


def _further_names(world: World) -> dict[str, list[str]]:
    """Return names by other words for them: "livingroom", and the last word of Unicode's name for an icon."""
    names = {"".join(words): [" ".join(words)] for words in vocabulary_of(world).phrases}
    for kind in world.items.values():
        if not kind.icon.isascii() and world.find(kind.name):
            for word in unicodedata.name(kind.icon[0], "").lower().split()[-1:]:
                names.setdefault(word, []).append(kind.label)
    return names


def _like(word: str, known: Collection[str]) -> list[str]:
    """Return the known words that one slip of a finger could turn into this one, or that are very similar."""
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    swapped = sorted(swaps.intersection(known))
    if swapped or len(word) < 4:
        return swapped
    close = get_close_matches(word, sorted(each for each in known if each[0] == word[0]), n=2, cutoff=0.8)
    if close[1:] and close[0].removesuffix("s") == close[1].removesuffix("s"):
        return close[:1]
    return close


def _gist(text: str, world: World, people: Collection[str]) -> Gist:
    found = _tokens(text, world, people)
    mentions = _mentions(found, text, world)
    pairs = [(one.classes, other.classes) for one, other in pairwise(found)]
    has_a_verb = any(verb & _CARRYING and after & _OBJECTS for verb, after in pairs)
    if not classes_of(found) & {"GO", "VISIT", "FROM", "AVOID"}:  # as in "lug the flower to the dog"
        has_a_verb |= len(mentions) > 1 and any("NAME" in name and "TO" in after for name, after in pairs)
    carries = has_a_verb and any(mention.kind == "thing" for mention in mentions)
    return Gist(mentions, frozenset(words_of(text)), classes_of(found), carries, language_of(text))


def _mentions(found: list[Token], text: str, world: World) -> list[Mention]:
    parts: list[list[Token]] = []
    for token in found:
        if not parts or token.classes & _BREAKS:
            parts.append([])
        parts[-1].append(token)

    mentions: list[Mention] = []
    for part in parts:
        classes, phrases = classes_of(part), _phrases(part, text, world)
        goes_on = mentions and "AND" in part[0].classes and not classes & {"GO", "VISIT", "UNKNOWN"}
        is_denied = bool(classes & _DENIALS or (goes_on and mentions[-1].is_denied))
        mentions += [Mention(phrase, _kind(phrase, world), classes, is_denied) for phrase in phrases]
        if mentions and not phrases and classes >= {"AVOID", "IT"}:  # "keep away from them"
            mentions[-1] = replace(mentions[-1], is_denied=True)
    return mentions


def _phrases(part: list[Token], text: str, world: World) -> list[str]:
    """Return the places in one part of a text. "A or B" is one, and so is "the cup in the Kitchen"."""
    phrases: list[str] = []
    between: list[Token] = []
    is_german = language_of(text) == "de"
    for is_a_name, group in groupby(part, lambda token: bool(token.classes & (_NAMES | _AFTER_A_NAME))):
        run = list(group)
        if not is_a_name or not any(token.classes & _NAMES for token in run):
            between += run
            continue
        leading = [token for token in between[-3:] if token.classes & _BEFORE_A_NAME]
        phrase = " ".join(text[token.start : token.end] for token in leading + run)
        if not leading and not run[0].classes & {"COORDINATES", "EVERYTHING", "PERSON"}:
            typed = [text[token.start : token.end] for token in between[-1:] if "THE" in token.classes]
            phrase = " ".join([*(typed if is_german else ["the"]), phrase])
        joins = classes_of(between)
        if phrases and "OR" in joins:
            phrases[-1] += f" {'oder' if is_german else 'or'} {phrase}"
        elif phrases and "TO" not in joins and _is_a_place(f"{phrases[-1]} in {phrase}", world):
            phrases[-1] += f" in {phrase}"
        elif _is_a_place(phrase, world) or "PERSON" in run[0].classes:
            phrases.append(phrase)
        between = []
    return phrases


def _is_a_place(phrase: str, world: World) -> bool:
    with suppress(GridlabError):
        return bool(read_place(phrase, world, world.start))
    return False


def _kind(phrase: str, world: World) -> str:
    if not _is_a_place(phrase, world):
        return ""
    place = read_place(phrase, world, world.start)
    if any(not world.items[kind].fixed for kind in place.kinds):
        return "thing"
    if place.is_a_room or place.is_a_colour:
        return "area"
    return "cell" if place.categories == {"cell"} else ""


def tours(gist: Gist) -> Iterator[str]:
    """Yield the tour that the gist seems to ask for, and then those that differ from it in one way."""
    is_ordered = bool(gist.classes & {"THEN", "LATER", "FIRST", "LAST", "BEFORE", "AFTER", "END", "VIA"})
    stays = bool(gist.classes & {"STAY", "WAIT", "END", "STOP", "STAY_AT_END"})
    wanted = sorted((each for each in gist.mentions if not each.is_denied), key=_turn)
    banned = [each for each in gist.mentions if each.is_denied]
    areas = [each for each in wanted[1:] if each.kind == "area"] or [e for e in wanted if e.kind == "area"]

    def tour(
        stops: list[Mention], bans: list[Mention], in_order: bool = is_ordered, stay: bool = stays
    ) -> str:
        phrases = dict.fromkeys(each.phrase for each in stops)
        text = f"Visit {(', then ' if in_order else '. Visit ').join(phrases)}."
        text += "".join(f" Avoid {each.phrase}." for each in bans)
        return text + " Stay at the last stop." * stay

    yield tour(wanted, banned)
    if areas and len(areas) < len(wanted):  # unknown words may have forbidden them
        yield tour([each for each in wanted if each not in areas], banned + areas)
    if is_ordered:
        yield tour(wanted[::-1], banned)
    else:
        yield tour(wanted, banned, in_order=True)
    yield tour(wanted[-1:], banned)  # the others may only describe it
    if "NOT" in gist.classes and not banned:  # as in "and don't move"
        yield tour(wanted, banned, stay=True)


def _turn(mention: Mention) -> int:
    """Return -1 for a place that is said to come first, 1 for one that comes last, and otherwise 0."""
    if mention.classes & {"FIRST", "START_WITH", "BEFORE_THAT", "ON_THE_WAY", "AFTER", "VIA"}:
        return -1
    return int(bool(mention.classes & {"LAST", "END", "BEFORE"}))


def deliveries(gist: Gist) -> Iterator[str]:
    """Yield the tasks that carry the gist's first thing."""
    wanted = [each for each in gist.mentions if not each.is_denied]
    words = _WORDING[gist.language]
    bans = "".join(words["avoid"].format(each.phrase) for each in gist.mentions if each.is_denied)
    for thing in [each.phrase for each in wanted if each.kind == "thing"][:2]:
        places = [each.phrase for each in wanted if each.phrase != thing]
        for task in ["bring"] if places else ["fetch", "pick"]:
            yield words[task].format(thing, *places[-1:]) + bans


def questions(gist: Gist) -> Iterator[str]:
    """Yield questions for a guide about the gist's places. Those with a word of the text come first."""
    words = _WORDING[gist.language]
    if not gist.mentions:
        yield from (words[kind] for kind in ("view", "near", "here"))
        return
    first, last = gist.mentions[0], gist.mentions[-1]
    kinds = ["where", "way", "far", "count"]
    if first.kind in ("area", "cell"):
        kinds.append("inside")
    if last is not first:
        kinds.insert(0, "apart")
    for kind in sorted(kinds, key=lambda kind: gist.words.isdisjoint(_CUES[kind])):
        yield words[kind].format(first.phrase, last.phrase, noun=first.phrase.removeprefix("the "))
