"""From what a user typed to a word's row: a class, one of the matrix's own words, or one of the shipped table."""

import os
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import cache

from dar_core.documents import read_document
from dar_core.errors import InputError
from dar_core.knowledge.words import Word, bare, checked_word, inflections
from dar_core.maps.vocabulary import FIRST_OBJECT, Vocabulary, spelling
from dar_core.resources import shipped

MODEL_VARIABLE = "DAR_LLM_MODEL"
Adviser = Callable[[str, tuple[str, ...]], Word | None]  # from a name and the classes to a row
_TABLE_VERSION = 1
_MOST_OFFERED, _LEAST_LIKENESS = 5, 0.7
_JOINERS = {"to", "of", "and", "with", "on", "my"}


class UnknownWord(InputError):
    """Nothing is known of `word`. The `closest` known words are offered, and never taken in its place."""

    def __init__(self, word: str, closest: list[str]) -> None:
        super().__init__(word, closest)
        self.word, self.closest = word, closest

    def __str__(self) -> str:
        offer = f" The closest known words are: {', '.join(self.closest)}." if self.closest else ""
        return f"Unknown target {self.word!r}.{offer} Give it a row in the matrix, as in the Knowledge tab."


class Lexicon:
    """The words that can be searched for with one vocabulary. A matrix's `own` stand in for the table's."""

    def __init__(self, vocabulary: Vocabulary, own: Iterable[Word] = (), adviser: Adviser | None = None) -> None:
        self._adviser = adviser
        self.vocabulary, own = vocabulary, [word.in_terms_of(vocabulary) for word in own]
        self._own, self._table = _index(own), _table_index(vocabulary)

    def find(self, text: str) -> Word | None:
        """A class comes back as a word that is that class and nothing else."""
        if label := self.vocabulary.find(text):
            return _class_word(self.vocabulary.classes[label])
        keys = [spelling(text), spelling(bare(text))]
        found = [index[key] for key in keys for index in (self._own, self._table) if key in index]
        if not found:
            return None
        word, _ = min(found, key=lambda each: each[1])  # a name as it stands, before a guess at a plural
        if label := self.vocabulary.find(word.name):
            return _class_word(self.vocabulary.classes[label])
        own, inflected = self._own.get(spelling(word.name), (word, True))
        return word if inflected else own

    def word(self, text: str) -> Word:
        """As `find`, but the adviser is asked about any other word."""
        if word := self.find(text):
            return word
        name = checked_word(bare(text))
        if spelling(name) in self.vocabulary.classes[:FIRST_OBJECT]:
            raise InputError(f"The {name} is no target: name a thing in the home.")
        if self._adviser and (word := self._adviser(name, self.vocabulary.objects)):
            return word
        raise UnknownWord(name, self.closest(text))

    def same(self, word: Word, name: str) -> bool:
        """Whether `name` is one of the word's, as a scene's category or a list of things may spell it."""
        other = self.find(name)
        return other.name == word.name if other else spelling(name) in _index([word])

    @property
    def names(self) -> dict[str, str]:
        """Every name and synonym, with the name of its word. The classes come first."""
        words = [word for index in (self._table, self._own) for word, _ in index.values()]
        names = {name: name for name in (*self.vocabulary.objects, *(word.name for word in words))}
        return names | {other: word.name for word in words for other in word.also if other not in names}

    def closest(self, text: str) -> list[str]:
        """Known names that are spelt much like this one, or share its words. The last word counts for most."""
        typed = bare(text)
        tokens = [{token, *inflections(token)} for token in typed.split()]

        def likeness(name: str) -> float:
            shared = [bool(forms & set(name.split()) - _JOINERS) for forms in tokens]
            spelt = SequenceMatcher(None, spelling(typed), spelling(name)).ratio()
            whole = all(any(part in forms for forms in tokens) for part in name.split())
            return max(spelt, any(shared) * (0.7 + 0.1 * (shared[-1] + whole + spelt)))

        best: dict[str, str] = {}
        for name, of in sorted(self.names.items(), key=lambda item: -likeness(item[0])):
            if len(best) == _MOST_OFFERED or likeness(name) < _LEAST_LIKENESS:
                break
            best.setdefault(of, name)
        return list(best.values())


def configured_adviser() -> Adviser | None:
    """The language model that the environment names, if it names one."""
    return _ask_the_configured_model if os.environ.get(MODEL_VARIABLE, "").strip() else None


def _ask_the_configured_model(name: str, classes: tuple[str, ...]) -> Word | None:
    from dar_core.knowledge.extraction import Answers  # it waits for the OpenAI client, which known words do not
    from dar_core.knowledge.llm import Llm

    return Answers(Llm.at(os.environ[MODEL_VARIABLE])).word(name, classes)


@cache
def shipped_words() -> tuple[Word, ...]:
    table = read_document(shipped("assets", "words.json"), "words", _TABLE_VERSION)
    return tuple(Word.from_fields(name, fields, table["source"]) for name, fields in table["words"].items())


def _class_word(name: str) -> Word:
    return Word(name, {name: 1.0})


@cache
def _table_index(vocabulary: Vocabulary) -> Mapping[str, tuple[Word, bool]]:
    """Without the words of which these classes say nothing."""
    words = [word.in_terms_of(vocabulary) for word in shipped_words()]
    usable = [word for word in words if word.is_a or word.near or vocabulary.find(word.name)]
    return _index([*usable, *map(_class_word, vocabulary.objects)])


def _index(words: list[Word]) -> dict[str, tuple[Word, bool]]:
    """By spelling: the word, and whether that spelling is only an inflection of one of its names."""
    named = [(name, word) for word in words for name in word.also] + [(word.name, word) for word in words]
    inflected = {spelling(form): (word, True) for name, word in named for form in inflections(name.lower())}
    return inflected | {spelling(name): (word, False) for name, word in named}
