"""Plans that worked, in one SQLite file, found again by how similar their tasks are."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, ModelError, need
from gridlab.files import FilePath
from gridlab.logs import log_response
from gridlab.text import encodable

_MOST_TOKENS = 256
_FILES = ("tokenizer.json", "onnx/model.onnx")


class SentenceEncoder:
    """all-MiniLM-L6-v2. The first use fetches 90 MB from Hugging Face, unless `folder` holds a copy."""

    name = "Xenova/all-MiniLM-L6-v2"

    def __init__(self, folder: FilePath | None = None) -> None:
        hub = need("huggingface_hub", "library")
        runtime, tokenizers = need("onnxruntime", "library"), need("tokenizers", "library")
        try:
            if folder:
                words, weights = (Path(folder, name) for name in _FILES)
            else:
                words, weights = (hub.hf_hub_download(self.name, name) for name in _FILES)
            tokenizer = tokenizers.Tokenizer.from_file(str(words))
            self._session = runtime.InferenceSession(str(weights), providers=["CPUExecutionProvider"])
        except Exception as error:  # three libraries, whose errors share no narrower base
            raise ModelError(
                f"The sentence encoder {self.name} can't be loaded ({type(error).__name__}). Check the "
                f"connection, or give SentenceEncoder a folder that holds {' and '.join(_FILES)}."
            ) from None
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0 on

    def __call__(self, text: str) -> NDArray[np.float32]:
        """A vector of length 1: the mean over the text's tokens."""
        encoded = self._tokenizer.encode(text)
        ids = np.array(encoded.ids, dtype=np.int64)[np.array(encoded.attention_mask, dtype=bool)]
        ids = ids[None, :_MOST_TOKENS]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


_APPLICATION_ID, _FORMAT = int.from_bytes(b"GRLB"), 1
_WAIT_MILLISECONDS = 30_000  # for another notebook to finish its write
_LEAST_SIMILARITY, _MOST_FOUND = 0.5, 3
_TABLES = """
CREATE TABLE encoder (name TEXT NOT NULL);
CREATE TABLE plans (id INTEGER PRIMARY KEY, domain TEXT, task TEXT, situation TEXT, steps TEXT,
                    UNIQUE (domain, task, situation));
CREATE VIRTUAL TABLE vectors USING vec0(
    domain TEXT, vector FLOAT[{size}] distance_metric=cosine, chunk_size=64);
"""


class Encoder(Protocol):
    name: str

    def __call__(self, text: str) -> NDArray[np.float32]: ...


@dataclass(frozen=True)
class StoredPlan:
    """`exact` means the same words in the same situation. `similarity` is the cosine of the two tasks."""

    task: str
    steps: tuple[tuple[Any, ...], ...]
    similarity: float
    exact: bool


class PlanLibrary:
    """Opens or makes the file. Each write is a transaction, so a kill or a second notebook does no harm."""

    def __init__(self, path: FilePath, encoder: Encoder | None = None) -> None:
        self._apsw, self._vec = need("apsw", "library"), need("sqlite_vec", "library")
        self.path, self.encoder = Path(path).resolve(), encoder or SentenceEncoder()
        size = len(self.encoder("size"))
        with self._database() as database:
            if _is_blank(database):
                database.execute("BEGIN IMMEDIATE")
                if _is_blank(database):  # another notebook may have come first
                    database.execute(_TABLES.format(size=size))
                    database.execute("INSERT INTO encoder VALUES (?)", [self.encoder.name])
                    database.pragma("application_id", _APPLICATION_ID)
                    database.pragma("user_version", _FORMAT)
                database.execute("COMMIT")
            if database.pragma("application_id") != _APPLICATION_ID:
                raise InputError(f"{path}: this database is not a plan library. Name another file.")
            version = database.pragma("user_version")
            if version != _FORMAT:
                raise InputError(
                    f"{path}: this gridlab reads libraries in format 1, not {version}. Update it."
                )
            name = database.execute("SELECT name FROM encoder").get
            if name != self.encoder.name:
                raise InputError(f"{path}: its vectors are by {name}. Use that encoder, or another file.")

    def add(
        self, task: str, steps: Iterable[Sequence[Any]], domain: str = "grid", *, situation: str = ""
    ) -> None:
        """Store the steps, in place of any for the same task and situation."""
        try:
            text = json.dumps(list(steps))
        except TypeError as error:
            raise InputError(f"A library holds steps of texts, numbers and tuples alone ({error}).") from None
        key, vector = _key(domain, task, situation), self._vector(task)
        with self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(
                "UPDATE plans SET steps = ? WHERE (domain, task, situation) = (?, ?, ?)", [text, *key]
            )
            if not database.changes():
                database.execute("INSERT INTO plans VALUES (NULL, ?, ?, ?, ?)", [*key, text])
                row = [database.last_insert_rowid(), domain, vector]
                database.execute("INSERT INTO vectors (rowid, domain, vector) VALUES (?, ?, ?)", row)
            database.execute("COMMIT")
        log_response("plan_library", stored=task, steps=text)

    def similar(self, task: str, domain: str = "grid", *, situation: str = "") -> list[StoredPlan]:
        """Return the exact repeat if there is one, and then the plans whose task is closest in meaning."""
        exact = "SELECT task, steps, 0, 1 FROM plans WHERE (domain, task, situation) = (?, ?, ?)"
        nearest = """SELECT task, steps, distance, 0 FROM vectors JOIN plans ON id = vectors.rowid
                     WHERE vector MATCH ? AND k = ? AND vectors.domain = ? ORDER BY distance"""
        with self._database() as database:
            rows = list(database.execute(exact, _key(domain, task, situation)))
            rows += database.execute(nearest, [self._vector(task), 4 * _MOST_FOUND, domain])
        found: dict[tuple[str, str], StoredPlan] = {}
        for text, steps, distance, is_exact in rows:  # the same plan may be stored for several situations
            plan = StoredPlan(text, _frozen(json.loads(steps)), 1 - distance, bool(is_exact))
            if plan.similarity >= _LEAST_SIMILARITY:
                found.setdefault((text, steps), plan)
        return list(found.values())[:_MOST_FOUND]

    def __len__(self) -> int:
        with self._database() as database:
            return int(database.execute("SELECT count(*) FROM plans").get)

    def __repr__(self) -> str:
        return f"<PlanLibrary {self.path.name}, plans: {len(self)}>"

    def _vector(self, task: str) -> bytes:
        return np.asarray(self.encoder(encodable(task)), dtype=np.float32).tobytes()

    @contextmanager
    def _database(self) -> Iterator[Any]:
        """A connection for each use, so that the file is never held open and can be copied at any time."""
        try:
            with closing(self._apsw.Connection(str(self.path))) as database:
                database.set_busy_timeout(_WAIT_MILLISECONDS)
                database.enable_load_extension(True)
                database.load_extension(self._vec.loadable_path())
                database.enable_load_extension(False)
                yield database
        except self._apsw.Error as error:
            raise InputError(f"{self.path}: can't use the plan library ({error}). Check the path.") from None


def _is_blank(database: Any) -> bool:
    return not database.execute("SELECT count(*) FROM sqlite_master").get


def _key(domain: str, task: str, situation: str) -> tuple[str, str, str]:
    return domain, encodable(task), hashlib.sha256(encodable(situation).encode()).hexdigest()


def _frozen(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(_frozen, data))
    return data
