"""An open repository, with what turns a user's words into its people and attributes."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

import token_mtl
from asp_norms import ASPECT, ASPECT_GROUP, Attributes, Norms, Repository, describe
from undershare.errors import UsageError
from undershare.norms.attributes import Vocabulary, aspects_of, typed_pairs
from undershare.norms.names import Directory
from undershare.norms.views import Post

if TYPE_CHECKING:
    from token_mtl import Detector


def default_repository() -> Path:
    """The file that every command uses unless it is given another."""
    return Path(os.environ.get("UNDERSHARE_REPOSITORY") or "norms.db").expanduser()


class Workspace:
    """What all the operations of `NormsService` share. See that class for the arguments."""

    def __init__(
        self,
        repository: Repository | str | os.PathLike[str] | None = None,
        detector: "Callable[[], Detector] | None" = None,
    ) -> None:
        self._repository: Repository | None = None
        self._detected: list[tuple[str, str]] = []  # The aspects of a detector, with their groups.
        if isinstance(repository, Repository):
            self.path, self._repository = repository.path, repository
        else:
            self.path = default_repository() if repository is None else Path(repository)
        self._load_detector = cache(detector or _ready_made_detector)
        self._lock = RLock()

    @property
    def exists(self) -> bool:
        """Whether there is a repository yet."""
        return self.path.exists()

    @property
    def repository(self) -> Repository:
        """The open repository. Raises `UsageError` if there is none yet."""
        if not self.exists:
            start = "start one with `undershare norms import-groups` or `join`"
            raise UsageError(f"{self.path}: there is no such repository; {start}")
        if self._repository is None:
            self._repository = Repository(self.path, create=False)
        return self._repository

    def directory(self) -> Directory:
        """The resolver of names, for the people and groups as they now are."""
        return Directory.of(self.repository)

    def vocabulary(self) -> Vocabulary:
        """The resolver of attributes, for the posts and rules as they now are."""
        return Vocabulary(self.repository.conditions(), self._taxonomy())

    def norms(self) -> Norms:
        """The current norms. A repository that lacks some groups of aspects is first given them."""
        with self._lock:
            repository, taxonomy = self.repository, self._taxonomy()
            if taxonomy != repository.taxonomy() and os.access(self.path, os.W_OK):
                repository.set_taxonomy(taxonomy)
            return repository.norms()

    def use(self, detector: "Detector") -> None:
        """Take in the aspects of this detector, with their groups."""
        self._detected = list(zip(detector.taxonomy.labels, detector.taxonomy.groups, strict=True))

    def _created(self) -> Repository:
        if not self.exists:
            self._repository = Repository(self.path)
            self.norms()
        return self.repository

    def _taxonomy(self) -> dict[str, list[str]]:
        """The stored groups of aspects, and those of the detectors for any other aspects."""
        taxonomy = self.repository.taxonomy()
        known = {aspect for aspects in taxonomy.values() for aspect in aspects}
        for aspect, group in [*self._detected, *_ready_made_aspects()]:
            if aspect not in known:
                taxonomy.setdefault(group, []).append(aspect)
                known.add(aspect)
        return taxonomy

    def _attributes(self, post: Post, refuse: str) -> tuple[Attributes, list[str]]:
        """The one way from a post to its attributes, and the warnings about them."""
        pairs, found = typed_pairs(post.attributes), []
        if post.text is not None:
            [aspects] = self._detect([post.text])
            if aspects is None:
                raise UsageError("the text could not be checked; give its attributes with --with")
            found = [(ASPECT, aspect) for aspect in aspects]
        found += [(name, str(value)) for name, value in describe(when=post.when).items()]
        vocabulary = self.vocabulary()
        warnings = vocabulary.check(pairs, refuse="nothing" if post.new else refuse)
        given = vocabulary.spelled(pairs)
        for group in given.get(ASPECT_GROUP, ()):
            warnings.append(f"{group} is a group of aspects; rules on one of them do not apply.")
        # An attribute that is given outright is kept as given.
        return describe(vocabulary.spelled(found) | given), warnings

    def _detect(self, texts: list[str]) -> list[list[str] | None]:
        detector = self._load_detector()
        self.use(detector)
        return list(map(aspects_of, detector.explain(texts)))


def _ready_made_detector() -> "Detector":
    return token_mtl.Detector.load()


@cache
def _ready_made_aspects() -> list[tuple[str, str]]:
    taxonomy = token_mtl.Taxonomy.extended()
    return list(zip(taxonomy.labels, taxonomy.groups, strict=True))
