"""Each author's stroke classifier: the shipped one, adapted by their rows in sketch_stroke_labels."""

import hashlib
import json
import zlib
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.ink import Batch, Ink, as_ink
from sketchsql.recognition import habit
from sketchsql.recognition.habit import CLASSES, StrokeSVM
from sketchsql.store.inks import RAW_INK
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.statements import Statements

Author = str | None  # rows with no author count as one author's

_ANSWER_COST = 100.0  # the SVM's C for an answer: ten times a generated stroke's, so that an author can overrule those
_NO_ANSWERS = 0


def parse_answer(value: object, name: object) -> tuple[Ink, int]:
    """A row of sketch_stroke_labels as its stroke and the number of its class."""
    if name not in CLASSES:
        raise SketchError(f"unknown stroke class {name!r:.60}: use one of {', '.join(CLASSES)}")
    ink = as_ink(value)
    if len(ink) != 1:
        raise SketchError(f"a stroke label needs ink of one stroke, not {len(ink)}")
    return ink, CLASSES.index(name)


class _Answer(NamedTuple):
    ink: bytes
    name: str | None
    digest: int  # of this and the author's earlier answers: it names the classifier that has learned them


class Classifiers(Cache):
    """An SVM cannot forget, so it goes on from a state that has learned only the first of the current answers, in
    memory or in sketch_models; failing that, it learns them all again in order of id.
    """

    def __init__(self) -> None:
        self._token: object = None
        self._answers: dict[Author, list[_Answer]] = {}
        self._learned: dict[Author, tuple[int, StrokeSVM]] = {}
        self._relearned: set[Author] = set()  # whose stored model could not be used

    def reload(self, snapshot: Snapshot) -> None:
        self._can_load = snapshot.has("sketch_models")
        token = snapshot.setting("stroke_labels") if snapshot.logged else None
        if token is not None and token == self._token:
            return
        answers = defaultdict[Author, list[_Answer]](list)
        if snapshot.has("sketch_stroke_labels"):
            columns = f"CAST(author AS BLOB), {RAW_INK}, CAST(class AS BLOB)"
            for author, ink, name in snapshot.rows(f"SELECT {columns} FROM main.sketch_stroke_labels ORDER BY id"):
                if isinstance(ink, bytes):
                    earlier = answers[snapshot.text(author)]
                    before = f"{earlier[-1].digest if earlier else _NO_ANSWERS} {name!r} ".encode()
                    digest = hashlib.blake2b(before + ink, digest_size=7).digest()
                    earlier.append(_Answer(ink, snapshot.text(name), int.from_bytes(digest)))
        self._answers, self._token = dict(answers), token

    def digests(self) -> dict[Author, int]:
        """What names the classifier of each author who has answered."""
        return {author: answers[-1].digest for author, answers in self._answers.items()}

    def digest(self, author: Author) -> int:
        return self._answers[author][-1].digest if author in self._answers else _NO_ANSWERS

    def answers(self, author: Author, start: int = 0) -> list[tuple[Ink, int]]:
        """The author's answers from that position on, without the invalid ones that other tools wrote."""
        valid = []
        for answer in self._answers.get(author, [])[start:]:
            with suppress(SketchError):
                valid.append(parse_answer(answer.ink, answer.name))
        return valid

    def get(self, sql: Statements, author: Author) -> StrokeSVM:
        if author not in self._answers:
            return habit.shipped_svm()
        digest, svm = self._learned.get(author, (_NO_ANSWERS, habit.shipped_svm()))
        if digest != self.digest(author):
            counts = {answer.digest: count for count, answer in enumerate(self._answers[author], 1)}
            done, svm = (counts[digest], svm) if digest in counts else (0, habit.shipped_svm())
            digest, arrays = self._stored(sql, author)
            if counts.get(digest, 0) > done:
                with suppress(SketchError):
                    done, svm = counts[digest], habit.load_svm(arrays)
            if done < len(counts):
                self._relearned.add(author)
            # One at a time, so that the result does not depend on how the answers were grouped into transactions.
            for ink, kind in self.answers(author, done):
                svm = svm.learn(habit.features_of(Batch.of([ink])), np.array([kind]), _ANSWER_COST)
            self._learned[author] = self.digest(author), svm
        return svm

    def unsaved(self, sql: Statements) -> list[Author]:
        """The authors whose stored model is missing, damaged or out of date."""
        return [
            author
            for author, digest in self.digests().items()
            if author in self._relearned or self._stored(sql, author)[0] != digest
        ]

    def due(self, sql: Statements) -> bool:
        """Whether `save` is known to have work. This is quick, and reads no model."""
        return bool(self._relearned) or self._token != sql.setting("stroke_labels_learned")

    def save(self, sql: Statements) -> None:
        """Bring sketch_models up to date. A model is one line of JSON, then an .npz file."""
        for row, author in sql.rows("SELECT rowid, CAST(author AS BLOB) FROM sketch_models WHERE kind = 'strokes'"):
            if sql.text(author) not in self._answers:
                sql.run("DELETE FROM sketch_models WHERE rowid = ?", row)
        for author in self.unsaved(sql):
            arrays = habit.dump_svm(self.get(sql, author))
            header = {"classes": CLASSES, "digest": self.digest(author), "crc32": zlib.crc32(arrays)}
            sql.run("DELETE FROM sketch_models WHERE author IS ? AND kind = 'strokes'", author)
            insert = "INSERT INTO sketch_models (author, kind, version, model) VALUES (?, 'strokes', ?, ?)"
            sql.run(insert, author, habit.version(), json.dumps(header).encode() + b"\n" + arrays)
        sql.set("stroke_labels_learned", self._token)
        self._relearned.clear()

    def _stored(self, sql: Statements, author: Author) -> tuple[int, bytes]:
        """The digest and the arrays of the stored model, if it is whole and of this version."""
        query = "SELECT CAST(model AS BLOB) FROM sketch_models WHERE author IS ? AND kind = 'strokes' AND version = ?"
        if self._can_load and (model := sql.value(query, author, habit.version())):
            line, _, arrays = model.partition(b"\n")
            with suppress(ValueError, RecursionError):
                match json.loads(line):
                    case {"digest": int(digest), "crc32": crc} if crc == zlib.crc32(arrays):
                        return digest, arrays
        return _NO_ANSWERS, b""
